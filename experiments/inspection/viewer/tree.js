// How the final cluster of the selected mention, or else of the anaphor, came together.
import { hasGold } from "data.js";
import { html, svg } from "elements.js";
import { linkOf } from "episode.js";
import { clusterLabel, inContext } from "labels.js";
import { item, row } from "lists.js";
import { selectedIn, stepIn, toMention, toSelect, toStep } from "moves.js";
import { jump, place } from "place.js";

const LEAVES = 30; // at a time, of a larger cluster
const [ROW, WIDTH] = [18, 120]; // pixels

function focusOf(episode) {
  const step = stepIn(episode);
  return selectedIn(episode) ?? (step ? linkOf(step)[0] : 0);
}

// The merges that join the leaves shown, each with the tips of its two branches.
function jointsOf(episode, leaves) {
  const tips = new Map(leaves.map((mention, i) => [mention, { column: 0, y: ROW * (i + 0.5) }]));
  const joints = [];
  for (const { step, kept, joined } of episode.forest.merges) {
    if (!tips.has(joined)) continue;
    const parts = [tips.get(kept), tips.get(joined)];
    if (parts[0])
      joints.push({ step, parts, column: joints.length + 1, y: (parts[0].y + parts[1].y) / 2 });
    tips.set(kept, parts[0] ? joints.at(-1) : parts[1]);
  }
  return joints;
}

// Merges still to come are faint.
function branchesOf(episode, leaves) {
  const now = place.step[episode.side];
  const xOf = ({ column }) => column * Math.min(24, WIDTH / leaves.length);
  return jointsOf(episode, leaves).map((joint) => {
    const {
      step,
      y,
      parts: [one, other],
    } = joint;
    const x = xOf(joint);
    return svg(
      "g",
      {
        class: step > now ? "later" : step === now ? "now" : "",
        onclick: () => jump(toStep(episode, step)),
      },
      svg("title", {}, `step ${step}`),
      svg("path", { d: `M${xOf(one)},${one.y}H${x}V${other.y}H${xOf(other)}` }),
      episode.step(step).harmful
        ? svg("path", { class: "harm", d: `M${x - 4},${y - 4}h8l-4,8z` })
        : svg("circle", { cx: x, cy: y, r: 2.5 }),
    );
  });
}

export const tree = {
  inputs: (episode) => [focusOf(episode), place.step[episode.side]],
  current: focusOf,
  content(episode) {
    if (!episode.mentions.length) return { summary: ["There are no mentions."], children: [] };
    const focus = focusOf(episode);
    const members = episode.forest.membersOf(focus);
    const from = members.indexOf(focus) - (members.indexOf(focus) % LEAVES);
    const leaves = members.slice(from, from + LEAVES);
    const leaf = (mention) => {
      const attributes = {
        class: "cut",
        dir: "auto",
        onclick: () => jump(toMention(episode, mention)),
      };
      return item("div", mention, attributes, ...inContext(episode.mentions[mention]));
    };
    const more = (count, word, mention) =>
      count > 0 ? [row(word, () => jump(toSelect(episode, mention)), `${count} ${word}`)] : [];
    const branches = svg(
      "svg",
      { height: ROW * leaves.length, "aria-hidden": true },
      ...branchesOf(episode, leaves),
    );
    const legend = [". ", html("span", { class: "loss" }, "▼"), " marks a harmful merge."];
    return {
      summary: [...clusterLabel(episode, focus), ...(hasGold ? legend : [])],
      children: [
        ...more(from, "before", members[from - 1]),
        html("div", { class: "tree" }, html("div", {}, ...leaves.map(leaf)), branches),
        ...more(members.length - from - LEAVES, "after", members[from + LEAVES]),
      ],
    };
  },
};
