// The tabs beside the text. Each view has three functions of the episode that it is of:
// `inputs`, what else its content depends on; `content`, a summary and a list; and `current`, the
// key of the item at the reader's place.
import { costliest } from "costliest.js";
import { byId, reveal, whenChanged } from "elements.js";
import { entities } from "entities.js";
import { episodes } from "episode.js";
import { update } from "lists.js";
import { toSide } from "moves.js";
import { differences } from "differences.js";
import { jump, place } from "place.js";
import { search } from "search.js";
import { tree } from "tree.js";

const VIEWS = { differences, costliest, entities, tree, search };
const list = byId("view");

const fill = whenChanged((view, episode) => {
  const { summary, children } = view.content(episode);
  byId("summary").replaceChildren(...summary);
  list.replaceChildren(...children);
});
const scrollToTop = whenChanged(() => (list.scrollTop = 0));
const showCurrent = whenChanged((current) => current && reveal(current, list));

export function drawViews() {
  const [view, episode] = [VIEWS[place.view], episodes[place.side]];
  for (const tab of byId("tabs").children) tab.ariaPressed = tab.value === place.view;
  for (const side of byId("sides").children) side.ariaPressed = Number(side.value) === place.side;
  byId("sides").hidden = episodes.length === 1 || view === differences;
  const current = update(list, view.current(episode), () =>
    fill(view, episode, ...view.inputs(episode)),
  );
  scrollToTop(view, place.find);
  showCurrent(current);
}

// On a narrow screen the lists lie below the text that a tap on them leads to.
list.onclick = ({ detail, target }) => {
  if (!detail || !target.closest(".item:not([data-key=more])")) return;
  const text = byId(episodes[place.side].name).querySelector(".reading");
  const bar = document.querySelector("nav");
  window.scrollBy(0, text.getBoundingClientRect().top - bar.getBoundingClientRect().bottom);
};
for (const tab of byId("tabs").children) tab.onclick = () => jump({ view: tab.value });
for (const side of byId("sides").children) side.onclick = () => jump(toSide(episodes[side.value]));
