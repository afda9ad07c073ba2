// The score by step, over a lane that counts the harmful merges. A step only moves the cursor.
import { byId, html, svg, whenChanged } from "elements.js";
import { episodes, MOVES } from "episode.js";
import { toPosition, toStep } from "moves.js";
import { jump, place } from "place.js";

const [LEFT, TOP, PLOT, LANE, BAR] = [26, 6, 72, 14, 7]; // pixels
const chart = byId("curve");
const longest = Math.max(...episodes.map(({ steps }) => steps.length));
let width = 0;
const x = (step) => LEFT + ((width - LEFT) * step) / (longest || 1);

export function drawCurve() {
  plot(width);
  byId("cursor").style.translate = `${x(place.step[0])}px`;
  const scoreOf = (episode) => {
    const name = episodes.length > 1 ? ` ${episode.name}\u00a0` : "";
    return html("span", { class: episode.name }, name, episode.scoreAt(place.step[episode.side]));
  };
  byId("score").replaceChildren(...episodes.map(scoreOf));
}

const plot = whenChanged(() => {
  const scores = episodes.map((e) =>
    [e.firstScore, ...e.steps.map(({ score }) => score)].map(Number),
  );
  const low = 10 * Math.floor(scores.flat().reduce((a, b) => Math.min(a, b), 90) / 10);
  const high = 10 * Math.ceil(scores.flat().reduce((a, b) => Math.max(a, b), low + 1) / 10);
  const y = (score) => TOP + (PLOT * (high - score)) / (high - low);
  const grid = [low, (low + high) / 2, high].flatMap((score) => [
    svg("path", { class: "grid", d: `M${LEFT},${y(score)}H${width}` }),
    svg("text", { x: LEFT - 4, y: y(score) + 4, "text-anchor": "end" }, score),
  ]);
  const stride = Math.ceil(longest / 1000); // a book has far more steps than the chart has pixels
  const lines = scores.map((all, side) => {
    const points = all.flatMap((score, step) => (step % stride ? [] : `${x(step)},${y(score)}`));
    return svg("path", { class: episodes[side].name, d: `M${points.join("L")}` });
  });
  const bottom = TOP + PLOT + LANE * episodes.length + 22;
  chart.replaceChildren(
    ...grid,
    ...lines,
    ...harmLanes(),
    svg("text", { x: LEFT, y: bottom }, "step 0"),
    svg(
      "text",
      { class: "harm", x: (LEFT + width) / 2, y: bottom, "text-anchor": "middle" },
      `▮ harmful ${MOVES}`,
    ),
    svg("text", { x: width, y: bottom, "text-anchor": "end" }, longest),
  );
});

// The steps under one bar share it, so that no mark hides another. A click goes to their worst.
function harmLanes() {
  const barOf = (step) => Math.floor((Math.min(x(step.number), width - BAR) - LEFT) / BAR);
  const lanes = episodes.map(({ steps }) => [
    ...Map.groupBy(
      steps.filter((s) => s.harmful),
      barOf,
    ),
  ]);
  const most = Math.max(...lanes.flat().map(([, steps]) => steps.length));
  return episodes.flatMap((episode, side) => {
    const floor = TOP + PLOT + 6 + LANE * (side + 1);
    const bars = lanes[side].map(([bar, steps]) => {
      const worst = steps.reduce((a, b) => (+b.rewards[b.action] < +a.rewards[a.action] ? b : a));
      const height = 3 + ((LANE - 5) * steps.length) / most;
      const box = { x: LEFT + bar * BAR, y: floor - height, width: BAR - 1, height };
      const onclick = (event) => {
        event.stopPropagation();
        jump(toStep(episode, worst.number));
      };
      const title = svg("title", {}, `${steps.length} harmful; the worst is step ${worst.number}`);
      return svg("rect", { class: "harm", ...box, onclick }, title);
    });
    return episodes.length > 1 ? [svg("text", { x: 10, y: floor }, episode.name), ...bars] : bars;
  });
}

chart.onclick = ({ clientX }) => {
  const along = (clientX - chart.getBoundingClientRect().left - LEFT) / (width - LEFT);
  jump(toPosition(Math.round(along * longest)));
};
width = chart.clientWidth;
new ResizeObserver(() => {
  width = chart.clientWidth;
  drawCurve();
}).observe(chart);
