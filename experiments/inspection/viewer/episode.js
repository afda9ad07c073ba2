// The trajectory, and the clusters at any point of it. Position n is the state after step n.
const data = JSON.parse(document.getElementById("data").textContent);

// Each cluster is a node of the merge forest. It keeps the label of its larger part.
const leaves = data.mentions.map((_, i) => ({ members: [i], step: 0, label: 0 }));
{
  const top = [...leaves];
  let labels = 0;
  data.steps.forEach((step, index) => {
    if (!step.action) return;
    const parts = step.links[step.action - 1].map((i) => top[i]);
    parts.sort((a, b) => a.members[0] - b.members[0]);
    const larger = parts[1].members.length > parts[0].members.length ? parts[1] : parts[0];
    const members = parts.flatMap((part) => part.members).sort((a, b) => a - b);
    const node = { parts, members, step: index + 1, label: larger.label || ++labels };
    for (const part of parts) part.parent = node;
    for (const i of members) top[i] = node;
  });
}

function clusterAt(mention, position) {
  let node = leaves[mention];
  while (node.parent && node.parent.step <= position) node = node.parent;
  return node;
}

const linkOf = (step, action) => step.links[Math.max(action - 1, 0)];
const wordsOf = (mention) => data.tokens.slice(...data.mentions[mention]).join(" ");
const scoreAt = (position) => (position ? data.steps[position - 1].score : data.firstScore);

// The merge in which it was the anaphor, or else its first merge, or else its pass.
function stepOf(mention) {
  const own = (step) => linkOf(step, step.action)[0] === mention;
  const merged = data.steps.findIndex((step) => step.action && own(step)) + 1;
  return merged || leaves[mention].parent?.step || data.steps.findIndex(own) + 1;
}

function commonest(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) || 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]).map(([value]) => value);
}

function describe(cluster) {
  const size = cluster.members.length > 1 ? ` (${cluster.members.length})` : "";
  return commonest(cluster.members.map(wordsOf)).slice(0, 3).join(", ") + size;
}
