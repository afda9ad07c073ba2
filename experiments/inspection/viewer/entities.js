// The final clusters, largest first, each over a strip that shows where in the text it appears.
import { tokens } from "data.js";
import { html, svg } from "elements.js";
import { clusterLabel } from "labels.js";
import { paged, row } from "lists.js";
import { selectedIn, toMention } from "moves.js";
import { jump } from "place.js";

const BINS = 100;

function stripOf(episode, members) {
  const bins = Map.groupBy(members, (i) =>
    Math.floor((BINS * episode.mentions[i].start) / tokens.length),
  );
  const most = Math.max(...[...bins.values()].map(({ length }) => length));
  const bars = [...bins].map(
    ([bin, { length }]) => `M${bin},1v${-0.25 - (0.75 * length) / most}h1V1z`,
  );
  const box = { class: "strip", viewBox: `0 0 ${BINS} 1`, preserveAspectRatio: "none" };
  return svg("svg", box, svg("path", { d: bars.join("") }));
}

// A click on the strip goes to the nearest mention, and any other to the first.
function rowOf(episode, members) {
  const strip = stripOf(episode, members);
  const onclick = ({ target, clientX }) => {
    const { left, width } = strip.getBoundingClientRect();
    const token = strip.contains(target) ? (tokens.length * (clientX - left)) / width : 0;
    jump(toMention(episode, episode.nearest(token, members)));
  };
  return row(
    members[0],
    onclick,
    html("span", { class: "cut" }, ...clusterLabel(episode, members[0])),
    strip,
  );
}

export const entities = {
  inputs: () => [],
  current: (episode) =>
    selectedIn(episode) === null ? null : episode.forest.rootOf(selectedIn(episode)),
  content(episode) {
    const { forest } = episode;
    const roots = new Set(episode.mentions.map((_, mention) => forest.rootOf(mention)));
    const clusters = [...roots]
      .filter((root) => !episode.isDropped(root))
      .map((root) => forest.membersOf(root))
      .sort((a, b) => b.length - a.length);
    const summary = clusters.length
      ? `The final clusters (${clusters.length}), and where they appear in the text.`
      : "There are no mentions.";
    return { summary: [summary], children: paged(clusters, (members) => rowOf(episode, members)) };
  },
};
