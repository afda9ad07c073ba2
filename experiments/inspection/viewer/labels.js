// Mentions and clusters in a few words. <bdi> keeps right-to-left words from reordering the rest.
import { wordsOf } from "data.js";
import { html } from "elements.js";

const WORDINGS = 3;
const CONTEXT = 8; // tokens

// Steps of the golden angle keep neighbouring labels far apart in hue.
export const hueOf = (label) => (label * 137.5 + 70) % 360;

export const chip = (label) =>
  label ? html("span", { class: "chip", style: `--hue:${hueOf(label)}` }, label) : "";

export const mentionLabel = (episode, mention) => html("bdi", {}, episode.words[mention]);

// Its number, its commonest name and other wordings, and its size.
export function clusterLabel(episode, mention, step) {
  const members = episode.forest.membersOf(mention, step);
  const wordings = new Map();
  for (const member of members) {
    const words = episode.words[member];
    if (!wordings.has(words)) wordings.set(words, { member, count: 0 });
    wordings.get(words).count++;
  }
  const commonest = [...wordings.values()].sort((a, b) => b.count - a.count).map((w) => w.member);
  const name = commonest.find((member) => !episode.mentions[member].pronoun) ?? commonest[0];
  const shown = [...new Set([name, ...commonest])].slice(0, WORDINGS);
  return [
    chip(episode.forest.labelOf(mention, step)),
    ...shown.flatMap((member, i) => [i ? ", " : "", mentionLabel(episode, member)]),
    members.length > 1 ? ` (${members.length})` : "",
  ];
}

// A span and the words after it, which tell one "she" from another. For a `cut` element.
export function inContext({ start, end }) {
  const words = wordsOf({ start, end });
  return [html("b", {}, words), wordsOf({ start, end: end + CONTEXT }).slice(words.length)];
}

export const linkLabel = (episode, [anaphor, antecedent]) => [
  mentionLabel(episode, anaphor),
  ...(antecedent === undefined
    ? [episode.isDropped(anaphor) ? ": drop" : ": pass"]
    : [" + ", mentionLabel(episode, antecedent)]),
];
