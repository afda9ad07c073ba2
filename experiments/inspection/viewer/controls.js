// The bar at the top, and the keys that work anywhere.
import { byId } from "elements.js";
import { episodes } from "episode.js";
import { hitsOf } from "finding.js";
import { toPosition, toSteps } from "moves.js";
import { nextDifference } from "differences.js";
import { jump, move, place } from "place.js";

const STEP_MILLISECONDS = 450;
const last = episodes[0].steps.length;
const go = (number) => move(toPosition(number));
const back = () => go(place.step[0] - 1);
const forward = () => go(place.step[0] + 1);
let timer = null;

function togglePlay() {
  if (!timer && place.step[0] === last) go(0);
  timer = timer ? clearInterval(timer) : setInterval(forward, STEP_MILLISECONDS);
  byId("play").textContent = timer ? "Pause" : "Play";
}

export function drawControls() {
  const [step] = place.step;
  byId("slider").value = step;
  byId("position").textContent = `step ${step} of ${last}`;
  byId("gold").checked = place.gold;
  byId("gold-legend").hidden = !place.gold;
  if (byId("find").value !== place.find) byId("find").value = place.find;
  byId("count").textContent = place.find.trim() && `${hitsOf(place.find).length} found`;
  if (timer && step === last) togglePlay();
}

byId("slider").max = last;
byId("position").style.minWidth = `${7 + 2 * String(last).length}ch`;
byId("slider").oninput = ({ target }) => go(Number(target.value));
byId("back").onclick = back;
byId("forward").onclick = forward;
byId("play").onclick = togglePlay;
byId("gold").onchange = ({ target }) => move({ gold: target.checked });
byId("next-difference").disabled = !nextDifference();
byId("next-difference").onclick = () => jump(toSteps(nextDifference()));
byId("find").oninput = ({ target }) => move({ find: target.value, view: "search" });

function goToFirstHit() {
  move({ view: "search" });
  const first = byId("view").querySelector(".item");
  first?.focus();
  first?.click();
}

const SEARCH_KEYS = { Enter: goToFirstHit, Escape: () => byId("find").blur() };
const KEYS = {
  ArrowLeft: back,
  ArrowRight: forward,
  Home: () => go(0),
  End: () => go(last),
  Escape: () => move({ mention: null }),
  "/": () => byId("find").select(),
  " ": togglePlay,
};

// Space presses a control that Tab led to. After a click it plays, though the control has the focus.
let tabbed = false;
addEventListener("pointerdown", () => (tabbed = false));
addEventListener("keydown", (event) => {
  const { key, target } = event;
  tabbed ||= key === "Tab";
  const command = (target === byId("find") ? SEARCH_KEYS : KEYS)[key];
  const taken =
    event.defaultPrevented ||
    event.isComposing ||
    (key === " " && tabbed && target.matches("button, #gold"));
  if (!command || taken || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  command();
});
