// Moving through the episode.
const STEP_MILLISECONDS = 450;
let position = 0;
let timer = null;

function draw(selected, mention) {
  const step = data.steps[position - 1];
  const link = step ? linkOf(step, selected).slice(0, selected ? 2 : 1) : [];
  drawText(position, link);
  drawActions(position, selected, (action) => {
    draw(action);
    revealMention(linkOf(step, action)[action ? 1 : 0]);
  });
  drawShares(position, selected);
  if (data.gold) drawCurve(position, go);
  if (data.mentions.length) drawTree(position, mention ?? link[0] ?? 0, go);
  return link;
}

function go(target, mention) {
  position = Math.max(0, Math.min(data.steps.length, target));
  byId("slider").value = position;
  byId("position").textContent = `step ${position} of ${data.steps.length}`;
  const [anaphor] = draw(data.steps[position - 1]?.action ?? 0, mention);
  if (anaphor !== undefined) revealMention(mention ?? anaphor);
  if (timer && position === data.steps.length) togglePlay();
}

function togglePlay() {
  if (!timer && position === data.steps.length) go(0);
  timer = timer ? clearInterval(timer) : setInterval(() => go(position + 1), STEP_MILLISECONDS);
  byId("play").textContent = timer ? "Pause" : "Play";
}

// Each click goes to the next costliest step.
function goToCostliest() {
  const cost = ({ rewards, best, action }) => rewards[best] - rewards[action];
  const costly = data.steps.map((step, index) => [cost(step), index + 1]).filter(([c]) => c > 0);
  const order = costly.sort((a, b) => b[0] - a[0]).map(([, number]) => number);
  if (order.length) go(order[costlyClicks++ % order.length]);
}
let costlyClicks = 0;

byId("slider").max = data.steps.length;
byId("slider").oninput = (event) => go(Number(event.target.value));
byId("back").onclick = () => go(position - 1);
byId("forward").onclick = () => go(position + 1);
byId("play").onclick = togglePlay;
byId("costliest").onclick = goToCostliest;
byId("gold").onchange = (event) => document.body.classList.toggle("show-gold", event.target.checked);
byId("text").onclick = (event) => {
  const piece = event.target.closest(".mention");
  if (piece) go(stepOf(Number(piece.dataset.mention)) || position, Number(piece.dataset.mention));
};
addEventListener("resize", () => go(position));
addEventListener("keydown", (event) => {
  const moves = { ArrowLeft: position - 1, ArrowRight: position + 1, Home: 0, End: Infinity };
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key in moves) go(moves[event.key]);
  else if (event.key === " " && !event.target.matches("button, #gold")) togglePlay();
  else return;
  event.preventDefault();
});

buildText();
go(0);
