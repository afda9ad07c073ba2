// The bar at the top, and the keys that work anywhere.
import { byId } from "elements.js";
import { episodes } from "episode.js";
import { toPosition, toSteps } from "moves.js";
import { nextParting } from "partings.js";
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
  if (timer && step === last) togglePlay();
}

byId("slider").max = last;
byId("position").style.minWidth = `${7 + 2 * String(last).length}ch`;
byId("slider").oninput = ({ target }) => go(Number(target.value));
byId("back").onclick = back;
byId("forward").onclick = forward;
byId("play").onclick = togglePlay;
byId("gold").onchange = ({ target }) => move({ gold: target.checked });
byId("next-parting").disabled = !nextParting();
byId("next-parting").onclick = () => jump(toSteps(nextParting()));
byId("find").oninput = ({ target }) => move({ find: target.value, view: "search" });
byId("find").onkeydown = ({ key, isComposing }) => {
  if (key !== "Enter" || isComposing) return;
  move({ view: "search" });
  const first = byId("view").querySelector(".item");
  first?.focus();
  first?.click();
};

const KEYS = {
  ArrowLeft: back,
  ArrowRight: forward,
  Home: () => go(0),
  End: () => go(last),
  Escape: () => move({ mention: null }),
  "/": () => byId("find").select(),
  " ": togglePlay,
};
addEventListener("keydown", (event) => {
  const { key, target } = event;
  const taken =
    event.defaultPrevented ||
    target === byId("find") ||
    (key === " " && target.matches("button, #gold"));
  if (taken || event.altKey || event.ctrlKey || event.metaKey || !KEYS[key]) return;
  event.preventDefault();
  KEYS[key]();
});
