// A stretch of the text. It is plain words until it first comes near the reader.
import { gaps, textOf, tokens } from "data.js";
import { html } from "elements.js";
import { hueOf } from "labels.js";

// Two passages share the gap between them: the first gets its line breaks, and the second its indent.
function partsOfGap(offset) {
  const gap = gaps[offset];
  const cut = offset && (gap.lastIndexOf("\n") + 1 || gap.length);
  return { breaks: gap.slice(0, cut), indent: gap.slice(cut) };
}

export class Passage {
  #episode;
  #indent;
  #breaks;
  #tokens = []; // their text nodes
  #marks = new Map(); // by mention: { pieces, label, entity, drawn }

  constructor(episode, { start, end, direction }) {
    Object.assign(this, { start, end });
    this.#episode = episode;
    this.#indent = partsOfGap(start).indent;
    this.#breaks = partsOfGap(end).breaks;
    const words = this.#indent + textOf(this) + this.#breaks;
    this.element = html("p", { class: "passage", dir: direction }, words);
  }

  // `lookOf` gives a mention's { label, entity, fault, current, classes }.
  paint(lookOf) {
    if (!this.#tokens.length) this.#build();
    for (const [mention, mark] of this.#marks) {
      const look = lookOf(mention);
      const drawn = JSON.stringify(look);
      if (drawn === mark.drawn) continue;
      mark.drawn = drawn;
      mark.label.textContent = look.label || "";
      mark.entity.textContent = look.entity ? `g${look.entity}` : "";
      for (const piece of mark.pieces) {
        for (const [name, on] of Object.entries(look.classes)) piece.classList.toggle(name, on);
        piece.style.setProperty("--hue", hueOf(look.label));
        piece.dataset.fault = look.fault;
        piece.ariaCurrent = look.current ? "true" : null;
      }
    }
  }

  // The part of a span that lies here.
  rangeOf({ start, end }) {
    const range = new Range();
    range.setStartBefore(this.#tokens[Math.max(start, this.start) - this.start]);
    range.setEndAfter(this.#tokens[Math.min(end, this.end) - 1 - this.start]);
    return range;
  }

  overlaps({ start, end }) {
    return start < this.end && end > this.start;
  }

  // A mention that crosses another is drawn in several pieces.
  #build() {
    const { mentions } = this.#episode;
    const here = [...mentions.keys()].filter((i) => this.overlaps(mentions[i]));
    here.sort((a, b) => mentions[b].end - mentions[a].end);
    for (const i of here)
      this.#marks.set(i, { pieces: [], label: html("sub", {}), entity: html("sup", {}) });
    const open = [];
    const inner = () => (open.length ? this.#marks.get(open.at(-1)).pieces.at(-1) : this.element);

    this.element.replaceChildren(this.#indent);
    for (let offset = this.start; offset < this.end; offset++) {
      if (offset > this.start) inner().append(gaps[offset]);
      for (const i of here) {
        if (offset < mentions[i].start || offset >= mentions[i].end || open.includes(i)) continue;
        if (open.length) inner().classList.add("outer");
        const piece = inner().appendChild(html("span", { class: "mention", "data-mention": i }));
        this.#marks.get(i).pieces.push(piece);
        open.push(i);
      }
      this.#tokens.push(inner().appendChild(new Text(tokens[offset])));
      const ends = (i) => mentions[i].end === offset + 1;
      while (open.some(ends)) {
        const [piece, i] = [inner(), open.pop()];
        if (ends(i)) piece.append(this.#marks.get(i).label, this.#marks.get(i).entity);
      }
    }
    this.element.append(this.#breaks);
  }
}
