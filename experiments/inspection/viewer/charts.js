// The score curve and the merge tree.
const triangle = (x, y) => `M${x - 5},${y - 4}h10l-5,9z`;

function drawCurve(position, go) {
  const chart = byId("curve");
  const { width, height, left } = chart.getBoundingClientRect();
  const scores = [data.firstScore, ...data.steps.map((step) => step.score)];
  const low = Math.floor(scores.reduce((a, b) => Math.min(a, b)) / 10) * 10;
  const high = Math.max(low + 10, Math.ceil(scores.reduce((a, b) => Math.max(a, b)) / 10) * 10);
  const perStep = (width - 44) / Math.max(data.steps.length, 1);
  const x = (step) => 32 + step * perStep;
  const y = (score) => height - 20 - ((score - low) / (high - low)) * (height - 34);
  const grid = [low, (low + high) / 2, high].flatMap((score) => [
    svg("path", { class: "grid", d: `M${x(0)},${y(score)}H${width}` }),
    svg("text", { x: 26, y: y(score) + 4, "text-anchor": "end" }, score),
  ]);
  const harmful = data.steps.flatMap((step, index) => {
    if (!step.harmful) return [];
    const onclick = (event) => (event.stopPropagation(), go(index + 1));
    const title = svg("title", {}, `step ${index + 1}: ${signed(step.rewards[step.action])}`);
    return svg("path", { class: "harm", d: triangle(x(index + 1), y(step.score) - 9), onclick }, title);
  });
  chart.replaceChildren(
    ...grid,
    svg("text", { x: x(0), y: height - 4 }, "step 0"),
    svg("text", { x: width - 8, y: height - 4, "text-anchor": "end" }, data.steps.length),
    svg("path", { d: "M" + scores.map((score, step) => `${x(step)},${y(score)}`).join("L") }),
    svg("path", { class: "cursor", d: `M${x(position)},4V${height - 20}` }),
    ...harmful,
  );
  chart.onclick = (event) => go(Math.round((event.clientX - left - x(0)) / perStep));
  byId("score").textContent = scoreAt(position).toFixed(2);
}

// The whole tree of the mention's final cluster. Merges still to come are faint.
function drawTree(position, mention, go) {
  const chart = byId("tree");
  const root = clusterAt(mention, Infinity);
  const nodes = [];
  for (const pending = [root]; pending.length; ) {
    nodes.push(pending.pop());
    pending.push(...(nodes.at(-1).parts ?? []));
  }
  const order = nodes.map((node) => node.step).filter(Boolean).sort((a, b) => a - b);
  const perMerge = Math.min(40, (chart.getBoundingClientRect().width - 180) / order.length);
  const tips = new Map();
  const shapes = [];
  let rows = 0;
  let focus;
  for (const node of nodes.reverse()) {
    if (!node.parts) {
      const [i] = node.members;
      const words = wordsOf(i).length > 24 ? wordsOf(i).slice(0, 23) + "…" : wordsOf(i);
      const y = 10 + 16 * rows++;
      const place = { x: 152, y: y + 4, "text-anchor": "end", class: i === mention ? "current" : "" };
      shapes.push(svg("text", { ...place, onclick: () => go(stepOf(i), i) }, words));
      if (i === mention) focus = shapes.at(-1);
      tips.set(node, [158, y]);
      continue;
    }
    const [[x1, y1], [x2, y2]] = node.parts.map((part) => tips.get(part));
    const [x, y] = [158 + perMerge * (order.indexOf(node.step) + 1), (y1 + y2) / 2];
    const when = node.step > position ? "later" : node.step === position ? "current" : "";
    const title = svg("title", {}, `step ${node.step}`);
    const onclick = () => go(node.step);
    const joint = data.steps[node.step - 1].harmful
      ? svg("path", { class: "harm", d: triangle(x, y), onclick }, title)
      : svg("circle", { cx: x, cy: y, r: 2.5, onclick }, title);
    shapes.push(svg("g", { class: when }, svg("path", { class: when, d: `M${x1},${y1}H${x}V${y2}H${x2}` }), joint));
    tips.set(node, [x, y]);
  }
  chart.setAttribute("height", 16 * rows + 8);
  chart.replaceChildren(...shapes);
  byId("entity").textContent = describe(root).slice(0, 80);
  reveal(focus, chart.parentElement);
}
