// What each pair of mentions adds to a merge's score.
import { html, whenChanged } from "elements.js";
import { inContext } from "labels.js";
import { item, update } from "lists.js";
import { actionIn, stepIn } from "moves.js";
import { move } from "place.js";

export function heatPanel(episode, section) {
  const fill = whenChanged((step, action) => {
    const shares = step?.shares?.[action - 1];
    section.hidden = !shares;
    section.replaceChildren(...(shares ? contentOf(episode, step, action, shares) : []));
  });
  return () => {
    const step = stepIn(episode);
    update(section, null, () => fill(step, step && actionIn(episode)));
  };
}

function contentOf(
  episode,
  step,
  action,
  [anaphors, antecedents, values, pairs, otherPairs, features],
) {
  const largest = (shares) => Math.max(...shares.map(Math.abs));
  const limit = Math.max(largest(values.flat()), 0.01);
  const scale = html(
    "small",
    { class: "scale" },
    `-${limit.toFixed(2)}`,
    html("span", {}),
    `+${limit.toFixed(2)}`,
  );

  // The antecedent's cluster has the most mentions, so it runs down the side, weightiest first.
  const rows = antecedents.map((mention, j) => ({ mention, shares: values.map((row) => row[j]) }));
  rows.sort((a, b) => largest(b.shares) - largest(a.shares));
  const titleOf = (mention) => {
    const words = episode.words[mention];
    const style = `--part:${Math.min(110, 260 / anaphors.length)}px`;
    return html(
      "th",
      { class: "anaphor cut", scope: "col", dir: "auto", title: words, style },
      html("b", {}, words),
    );
  };
  const titles = html(
    "tr",
    {},
    html("th", { class: "cut" }, "↓ antecedent's cluster, anaphor's →"),
    ...anaphors.map(titleOf),
  );
  const body = html(
    "tbody",
    {},
    ...rows.map((row) => rowOf(episode.mentions[row.mention], row, limit)),
  );
  const sum =
    `These pairs ${pairs}, other pairs ${otherPairs}, cluster features ${features}: ` +
    `score ${step.scores[action]}. Pass scores ${step.scores[0]}.`;
  return [
    html("h2", {}, scale, `Shares of action ${action}'s score`),
    html(
      "div",
      { class: "scrolls", tabindex: -1 },
      html("table", { class: "heat list" }, html("thead", {}, titles), body),
    ),
    html("p", { class: "sum faint" }, sum),
  ];
}

function rowOf(span, { mention, shares }, limit) {
  const cell = (share) => {
    const colour = `var(${share < 0 ? "--lowers" : "--raises"}) ${(100 * Math.abs(share)) / limit}%`;
    return html("td", { style: `background:color-mix(in srgb, ${colour}, var(--paper))` }, share);
  };
  const title = html("th", { class: "cut", scope: "row", dir: "auto" }, ...inContext(span));
  return item(
    "tr",
    mention,
    { onclick: () => move({ token: span.start }) },
    title,
    ...shares.map(cell),
  );
}
