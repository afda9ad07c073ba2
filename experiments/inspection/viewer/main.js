// Every change of place draws each panel, and a panel redoes only what that change touched.
import { actionsPanel } from "actions.js";
import { drawControls } from "controls.js";
import { drawCurve } from "curve.js";
import { byId } from "elements.js";
import { episodes } from "episode.js";
import { heatPanel } from "heat.js";
import { follow } from "place.js";
import { TextPanel } from "text.js";
import { drawViews } from "views.js";

const part = (episode, selector) => byId(episode.name).querySelector(selector);
const texts = episodes.map((episode) => new TextPanel(episode, part(episode, ".text")));

// The texts come last, since they scroll within the room that the others leave.
const panels = [
  drawControls,
  drawCurve,
  ...episodes.map((episode) => actionsPanel(episode, part(episode, ".offers"))),
  ...episodes.map((episode) => heatPanel(episode, part(episode, ".shares"))),
  drawViews,
  ...texts.map((text) => () => text.draw()),
];

follow(() => panels.forEach((draw) => draw()));
document.body.ariaBusy = false;
