// The changes of place that lead to a step, a mention or an action, and what each episode then shows.
import { episodes, linkOf } from "episode.js";
import { place } from "place.js";

// Two episodes may differ in mentions and agenda, so they keep pace by the anaphor, not by number.
function matchingStep(leader, number, follower) {
  if (!number) return 0;
  const anaphorOf = (episode) => episode.mentions[linkOf(episode.step(number))[0]];
  const span = anaphorOf(leader);
  const twin = follower.mentions[follower.mentionAt(span)];
  if (follower.step(number) && anaphorOf(follower) === twin) return number;
  return follower.stepAt(span) ?? 0;
}

export const stepsWith = (leader, number) =>
  episodes.map((episode) => (episode === leader ? number : matchingStep(leader, number, episode)));

export const toSteps = (step) => ({ step, action: null, token: null });
export const toStep = (episode, number) => toSteps(stepsWith(episode, number));

// Along the first episode. Its end is the end of both.
export function toPosition(number) {
  const [first] = episodes;
  if (number >= first.steps.length) return toSteps(episodes.map(({ steps }) => steps.length));
  return toStep(first, Math.max(number, 0));
}

export const toSide = (episode) =>
  episode.side === place.side
    ? {}
    : { side: episode.side, mention: selectedIn(episode), action: null };

export const toSelect = (episode, mention) => ({
  ...toSide(episode),
  mention,
  token: episode.mentions[mention].start,
});

export const toMention = (episode, mention) => ({
  ...toStep(episode, episode.stepOf(mention) ?? place.step[episode.side]),
  ...toSelect(episode, mention),
});

export function toAction(episode, action) {
  const farEnd = linkOf(stepIn(episode), action).at(-1);
  return { ...toSide(episode), action, token: episode.mentions[farEnd].start };
}

export const stepIn = (episode) => episode.step(place.step[episode.side]);

// The selected mention, if this episode has it too.
export function selectedIn(episode) {
  if (place.mention === null) return null;
  return episode.mentionAt(episodes[place.side].mentions[place.mention]) ?? null;
}

// The action to explain. For a costly pass it is the merge that was passed over.
export function actionIn(episode) {
  const step = stepIn(episode);
  return (place.side === episode.side ? place.action : null) ?? (step.action || step.best);
}
