// One step's actions, and the heat map of the selected one.
function drawActions(position, selected, select) {
  const step = data.steps[position - 1];
  byId("actions").replaceChildren();
  byId("heading").textContent = step ? `Step ${position}` : "Every mention starts alone";
  if (!step) return;
  const verdict = step.harmful ? "▼ harmful merge" : step.best !== step.action ? "missed reward" : "";
  byId("heading").append(html("span", { class: "loss" }, verdict));
  byId("heading").append(html("small", {}, "Click an action to see it in the text."));

  const named = (mention) => {
    const cluster = clusterAt(mention, position - 1);
    const chip = html("span", { class: "chip", style: `--fill:${fillOf(cluster.label)}` }, cluster.label);
    return cluster.label ? [chip, describe(cluster)] : [describe(cluster)];
  };
  const rows = step.probabilities.map((probability, action) => {
    const [anaphor, antecedent] = linkOf(step, action);
    const chosen = action === step.action;
    const notes = chosen ? [step.forced ? "forced" : "chosen"] : [];
    if (data.gold && action === step.best) notes.push("best");
    const merge = html("td", {}, ...(action ? [...named(anaphor), " + ", ...named(antecedent)] : ["pass"]));
    merge.title = merge.textContent;
    const reward = step.rewards[action];
    return html(
      "tr",
      {
        class: `${chosen ? "chosen" : ""} ${action === selected ? "selected" : ""}`,
        onclick: () => select(action),
      },
      html("td", {}, action),
      merge,
      html("td", {}, notes.join(", ")),
      html("td", { class: "number bar", style: `--share:${100 * probability}%` }, probability.toFixed(3)),
      html("td", { class: `number needs-gold ${reward < 0 ? "loss" : ""}` }, signed(reward)),
    );
  });
  const heading = (title, width, kind = "") => html("th", { class: kind, style: `width:${width}` }, title);
  const headings = [
    heading("", "30px"),
    heading("action", "auto"),
    heading("", "108px"),
    heading("probability", "84px", "number"),
    heading("reward", "64px", "number needs-gold"),
  ];
  byId("actions").append(html("thead", {}, html("tr", {}, ...headings)), html("tbody", {}, ...rows));
}

function drawShares(position, selected) {
  const step = data.steps[position - 1];
  const shares = step?.shares?.[selected - 1];
  byId("shares").hidden = !shares;
  if (!shares) return;
  const [rows, columns, values, otherPairs, clusterFeatures] = shares;
  const all = values.flat();
  const [largest, scale] = [Math.max(...all), Math.max(0.01, ...all.map(Math.abs))];
  const heading = (i) => html("th", { title: wordsOf(i), onclick: () => revealMention(i) }, wordsOf(i));
  const cell = (value) => {
    const colour = `rgb(${value < 0 ? "230 120 40" : "70 140 225"} / ${(0.75 * Math.abs(value)) / scale})`;
    const style = `background:${colour}`;
    return html("td", { style, class: value === largest ? "largest" : "" }, signed(value));
  };
  byId("heat").replaceChildren(
    html("tr", {}, html("th", {}), ...columns.map(heading)),
    ...rows.map((i, row) => html("tr", {}, heading(i), ...values[row].map(cell))),
  );
  const score = (action) => (step.scores[action] === null ? "−∞" : signed(step.scores[action]));
  byId("sum").textContent =
    `These pairs ${signed(all.reduce((a, b) => a + b))}, other pairs ${signed(otherPairs)}, ` +
    `cluster features ${signed(clusterFeatures)}: score ${score(selected)}. Pass scores ${score(0)}.`;
}
