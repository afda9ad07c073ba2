// Lists for mouse and keyboard. Tab stops once in each, up and down move in it, and Enter clicks.
// The box that scrolls a list needs a tabindex of -1, or Firefox stops there too.
import { html } from "elements.js";

const PAGE = 50;
const itemsOf = (list) => [...list.querySelectorAll(".item")];

// The key tells an item from the others in its list, also after the list is filled anew.
export function item(tag, key, attributes, ...children) {
  const element = html(tag, { ...attributes, "data-key": key, tabindex: -1 }, ...children);
  element.classList.add("item");
  if (tag === "div") element.role = "button";
  return element;
}

export const row = (key, onclick, ...children) =>
  item("div", key, { class: "row", onclick }, ...children);

// The first rows of many, and one that brings more.
export function paged(entries, rowOf, from = 0) {
  const rows = entries.slice(from, from + PAGE).map(rowOf);
  if (entries.length <= from + PAGE) return rows;
  const more = row("more", showMore, `Show more (${entries.length - from - PAGE} left)`);
  function showMore() {
    const next = paged(entries, rowOf, from + PAGE);
    more.replaceWith(...next);
    next[0].focus();
  }
  return [...rows, more];
}

// Runs `change`, which may replace the list's items, and keeps the keyboard's place among them.
export function update(list, currentKey, change) {
  const focused = list.contains(document.activeElement) ? document.activeElement : null;
  change();
  const items = itemsOf(list);
  const withKey = (key) => items.find((one) => one.dataset.key === String(key));
  const current = withKey(currentKey);
  const stop = withKey(focused?.dataset.key) ?? current ?? items[0];
  for (const one of items) {
    one.ariaCurrent = one === current ? "true" : null;
    one.tabIndex = one === stop ? 0 : -1;
  }
  if (focused) stop?.focus({ preventScroll: true });
  return current;
}

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (!target.matches(".item")) return;
  const items = itemsOf(target.closest(".list"));
  const next = items[items.indexOf(target) + { ArrowUp: -1, ArrowDown: 1 }[key]];
  if (key === "Enter") target.click();
  else if (next) {
    for (const one of items) one.tabIndex = one === next ? 0 : -1;
    next.focus();
  } else return;
  event.preventDefault();
});
