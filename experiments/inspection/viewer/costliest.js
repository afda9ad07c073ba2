// The steps that gave up reward, in the order of `inspect --costliest`.
import { html } from "elements.js";
import { linkOf } from "episode.js";
import { linkLabel } from "labels.js";
import { paged, row } from "lists.js";
import { toStep } from "moves.js";
import { jump, place } from "place.js";

export const costliest = {
  inputs: () => [],
  current: (episode) => place.step[episode.side],
  content(episode) {
    const rowOf = (number) =>
      row(
        number,
        () => jump(toStep(episode, number)),
        html("span", { class: "figure" }, number),
        html("span", { class: "cut" }, ...linkLabel(episode, linkOf(episode.step(number)))),
        html("span", { class: "figure loss" }, episode.step(number).cost),
      );
    const { length } = episode.costliest;
    const summary = length
      ? `Steps that gave up reward, and how much (${length}).`
      : "No step gave up any reward.";
    return { summary: [summary], children: paged(episode.costliest, rowOf) };
  },
};
