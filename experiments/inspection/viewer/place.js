// Where the reader is. The whole page is drawn from this, and the URL's fragment holds it.
import { hasGold, tokens } from "data.js";
import { episodes } from "episode.js";

const WRITE_MILLISECONDS = 150; // browsers refuse a page that rewrites its URL too often
const VIEWS = [...document.querySelectorAll("#tabs button")].map((tab) => tab.value);
const START = {
  step: episodes.map(() => 0), // of each episode
  view: VIEWS[0],
  side: 0, // the episode that `mention`, `action` and the view are of
  mention: null, // the selected one, which selects its cluster
  action: null, // one to explain in place of the step's own
  token: null, // one to show in place of the step's anaphor
  gold: false,
  find: "",
};

export let place = read();
let redraw;
let timer = null;

// What is missing or out of range is as at the start.
function read() {
  const given = new URLSearchParams(location.hash.slice(1));
  const below = (limit, text) => (/^\d+$/.test(text) && Number(text) < limit ? Number(text) : null);
  const numbers = (given.get("step") ?? "").split("-");
  const step = episodes.map(({ steps }, side) => below(steps.length + 1, numbers[side]) ?? 0);
  const side = below(episodes.length, given.get("side")) ?? 0;
  return {
    step,
    view: VIEWS.find((view) => view === given.get("view")) ?? START.view,
    side,
    mention: below(episodes[side].mentions.length, given.get("mention")),
    action: below(episodes[side].step(step[side])?.scores.length, given.get("action")),
    token: below(tokens.length, given.get("token")),
    gold: hasGold && given.get("gold") === "true",
    find: given.get("find") ?? "",
  };
}

function write(method) {
  clearTimeout(timer);
  timer = null;
  if (location.protocol === "about:") return; // a notebook's frame has no URL of its own
  const changed = Object.entries(place).filter(([key, value]) => value !== START[key]);
  const fragment = new URLSearchParams({
    ...Object.fromEntries(changed),
    step: place.step.join("-"),
  });
  if (`#${fragment}` !== location.hash) history[method](null, "", `#${fragment}`);
}

// A small move, which Back skips.
export function move(changes) {
  place = { ...place, ...changes };
  clearTimeout(timer);
  timer = setTimeout(() => write("replaceState"), WRITE_MILLISECONDS);
  redraw();
}

// A move that Back undoes.
export function jump(changes) {
  if (timer) write("replaceState");
  place = { ...place, ...changes };
  write("pushState");
  redraw();
}

export function follow(draw) {
  redraw = draw;
  addEventListener("popstate", () => {
    clearTimeout(timer);
    place = read();
    redraw();
  });
  redraw();
}
