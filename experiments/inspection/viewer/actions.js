// One step's actions, with the chosen and the best one on top.
import { hasGold } from "data.js";
import { html, whenChanged } from "elements.js";
import { isDrop, linkOf } from "episode.js";
import { clusterLabel } from "labels.js";
import { item, update } from "lists.js";
import { actionIn, stepIn, toAction } from "moves.js";
import { move } from "place.js";

export function actionsPanel(episode, section) {
  const [heading, table] = [section.querySelector("h2"), section.querySelector("table")];
  const fill = whenChanged((step) => {
    heading.replaceChildren(...(step ? headingOf(episode, step) : ["Every mention starts alone"]));
    table.replaceChildren(...(step ? tableOf(episode, step) : []));
  });
  return () => {
    const step = stepIn(episode);
    update(table, step && actionIn(episode), () => fill(step));
  };
}

// Most agendas offer one anaphor a step. The heading then names it, which leaves the rows room.
const hasOneAnaphor = ({ links }) => links.every(([anaphor]) => anaphor === links[0][0]);

function headingOf(episode, step) {
  const verdict = step.harmful
    ? `▼ harmful ${isDrop(step) ? "drop" : "merge"}`
    : step.best !== step.action
      ? "missed reward"
      : "";
  const anaphor = hasOneAnaphor(step)
    ? clusterLabel(episode, linkOf(step)[0], step.number - 1)
    : [];
  return [
    `Step ${step.number} `,
    html("span", { class: "loss" }, verdict),
    anaphor.length ? " · " : "",
    ...anaphor,
  ];
}

function tableOf(episode, step) {
  const pinned = new Set([step.action, step.best]);
  const offered = [...Array(1 + step.links.length).keys(), ...(step.drop ? [step.drop] : [])];
  const others = offered.filter((action) => !pinned.has(action));
  const rows = (actions) => [...actions].map((action) => rowOf(episode, step, action));
  const titles = html(
    "tr",
    {},
    html("th", { class: "number", "aria-label": "action" }),
    html("th", {}, hasOneAnaphor(step) ? "merge with" : "merge"),
    html("th", { class: "figure" }, "probability"),
    html("th", { class: "figure needs-gold" }, "reward"),
  );
  return [html("thead", {}, titles, ...rows(pinned)), html("tbody", {}, ...rows(others))];
}

function rowOf(episode, step, action) {
  const [chosen, probability, reward] = [
    action === step.action,
    step.probabilities[action],
    step.rewards[action],
  ];
  const notes = [
    chosen && (step.forced ? "forced" : "chosen"),
    hasGold && action === step.best && "best",
  ];
  const merge = html(
    "div",
    { class: "merge" },
    ...notes.filter(Boolean).map(note),
    ...mergeOf(episode, step, action),
  );
  return item(
    "tr",
    action,
    { class: chosen ? "chosen" : "", onclick: () => move(toAction(episode, action)) },
    html("td", {}, action),
    html("td", {}, merge),
    html("td", { class: "figure bar", style: `--share:${100 * probability}%` }, probability),
    html("td", { class: `figure needs-gold ${reward < 0 ? "loss" : ""}` }, reward),
  );
}

const note = (text) => html("span", { class: "note" }, text);

function mergeOf(episode, step, action) {
  if (!action) return ["pass"];
  if (isDrop(step, action)) return ["drop"];
  const [anaphor, antecedent] = linkOf(step, action);
  const label = (mention) => clusterLabel(episode, mention, step.number - 1);
  return hasOneAnaphor(step) ? label(antecedent) : [...label(anaphor), " + ", ...label(antecedent)];
}
