// The places where the search box's words occur. One in a mention leads to that mention's step.
import { html } from "elements.js";
import { hitsOf } from "finding.js";
import { chip, inContext } from "labels.js";
import { paged, row } from "lists.js";
import { toMention } from "moves.js";
import { jump, place } from "place.js";

// The narrowest mention that holds the span, or -1.
function mentionAround(episode, span) {
  const holds = ({ start, end }) => start <= span.start && end >= span.end;
  return episode.mentions.findLastIndex(holds);
}

function rowOf(episode, hit) {
  const mention = mentionAround(episode, hit);
  return row(
    hit.start,
    () => jump({ ...(mention >= 0 && toMention(episode, mention)), token: hit.start }),
    html("span", { class: "cut", dir: "auto" }, ...inContext(hit)),
    mention >= 0 ? chip(episode.forest.labelOf(mention)) : "",
  );
}

export const search = {
  inputs: () => [place.find],
  current: () => place.token,
  content(episode) {
    const hits = hitsOf(place.find);
    const summary = place.find.trim()
      ? `${hits.length} found.`
      : "Type a word or a mention in the search box.";
    return { summary: [summary], children: paged(hits, (hit) => rowOf(episode, hit)) };
  },
};
