// Where two episodes differ: each merge whose two mentions the other episode never joins, and each
// drop of a mention that the other keeps.
import { html } from "elements.js";
import { episodes, isDrop, linkOf, MOVES } from "episode.js";
import { linkLabel } from "labels.js";
import { paged, row } from "lists.js";
import { stepsWith, toSide, toSteps } from "moves.js";
import { jump, place } from "place.js";

function onlyIn(episode) {
  const other = episodes[1 - episode.side];
  const isApart = (step) => {
    const twins = linkOf(step).map((mention) => other.mentionAt(episode.mentions[mention]));
    if (isDrop(step)) return twins[0] !== undefined && !other.isDropped(twins[0]);
    return (
      twins.includes(undefined) || other.forest.rootOf(twins[0]) !== other.forest.rootOf(twins[1])
    );
  };
  const merges = episode.steps.filter((step) => step.action && isApart(step));
  return merges.map((step) => ({ episode, step, at: stepsWith(episode, step.number) }));
}

const compare = (one, other) => one[0] - other[0] || one[1] - other[1];
const all = episodes.length > 1 ? episodes.flatMap(onlyIn).sort((a, b) => compare(a.at, b.at)) : [];

// After the last one comes the first again.
export const nextDifference = () => (all.find(({ at }) => compare(at, place.step) > 0) ?? all[0])?.at;

function rowOf({ episode, step, at }) {
  return row(
    `${episode.name} ${step.number}`,
    () => jump({ ...toSide(episode), ...toSteps(at) }),
    html("span", { class: "figure" }, at[0]),
    html("span", { class: `side ${episode.name}` }, episode.name),
    html("span", { class: "cut" }, ...linkLabel(episode, linkOf(step))),
    html(
      "span",
      { class: `figure needs-gold ${step.harmful ? "loss" : ""}` },
      step.rewards[step.action],
    ),
  );
}

export const differences = {
  inputs: () => [],
  current() {
    const here = all.filter(({ at }) => compare(at, place.step) === 0);
    const chosen = here.find(({ episode }) => episode.side === place.side) ?? here[0];
    return chosen && `${chosen.episode.name} ${chosen.step.number}`;
  },
  content: () => ({
    summary: [
      all.length
        ? `M${MOVES.slice(1)} that only one of them makes (${all.length}), by A's step.`
        : `They make the same ${MOVES}.`,
    ],
    children: paged(all, rowOf),
  }),
};
