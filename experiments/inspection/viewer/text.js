// The document. A mention that crosses another is drawn in several pieces.
const marks = data.mentions.map(() => ({ pieces: [], label: html("sub", {}), drawn: "" }));

function buildText() {
  const starting = data.tokens.map(() => []);
  data.mentions.forEach(([start], i) => starting[start].push(i));
  const end = (i) => data.mentions[i][1];
  const sentenceStarts = new Set(data.sentences.map(([start]) => start));
  const open = [];
  const inner = () => (open.length ? marks[open.at(-1)].pieces.at(-1) : byId("text"));
  let interrupted = [];

  data.tokens.forEach((token, offset) => {
    if (offset) inner().append(sentenceStarts.has(offset) ? "\u2002 " : " ");
    for (const i of [...interrupted, ...starting[offset]].sort((a, b) => end(b) - end(a))) {
      const piece = html("span", { class: "mention", "data-mention": i });
      inner().append(piece);
      marks[i].pieces.push(piece);
      open.push(i);
    }
    inner().append(token);
    interrupted = [];
    while (open.some((i) => end(i) === offset + 1)) {
      const piece = inner();
      const i = open.pop();
      if (end(i) > offset + 1) interrupted.push(i);
      else piece.append(marks[i].label, html("sup", {}, data.gold?.[i] ? `g${data.gold[i]}` : "g–"));
    }
  });
}

function drawText(position, link) {
  const entities = new Map();
  marks.forEach((mark, i) => {
    const cluster = clusterAt(i, position);
    if (data.gold && !entities.has(cluster)) {
      entities.set(cluster, commonest(cluster.members.map((member) => data.gold[member]))[0]);
    }
    const classes = ["mention"];
    if (cluster.label) classes.push("merged");
    if (i === link[0]) classes.push("anaphor");
    if (i === link[1]) classes.push("antecedent");
    if (data.gold && data.gold[i] !== entities.get(cluster)) classes.push("stray");
    const drawn = `${cluster.label} ${classes}`;
    if (drawn === mark.drawn) return;
    mark.drawn = drawn;
    mark.label.textContent = cluster.label || "";
    for (const piece of mark.pieces) {
      piece.className = classes.join(" ");
      piece.style.setProperty("--fill", fillOf(cluster.label));
    }
  });
}

const revealMention = (i) => reveal(marks[i].pieces[0], byId("text"));
