// An episode's clusters in the text. Only the passages near the reader are kept up to date.
import { passages } from "data.js";
import { reveal, whenChanged } from "elements.js";
import { linkOf } from "episode.js";
import { hitsOf } from "finding.js";
import { faultsAt } from "gold.js";
import { actionIn, selectedIn, stepIn, toMention, toSelect } from "moves.js";
import { Passage } from "passage.js";
import { jump, move, place } from "place.js";

const found = new Highlight();
CSS.highlights.set("found", found);

export class TextPanel {
  #episode;
  #panel;
  #passages;
  #near = [];
  #hits = [];

  constructor(episode, panel) {
    this.#episode = episode;
    this.#panel = panel;
    this.#passages = passages.map((passage) => new Passage(episode, passage));
    for (const { element } of this.#passages) panel.append(element);
    panel.onscroll = () => this.#paintInSight();
    new ResizeObserver(() => this.draw()).observe(panel, { box: "border-box" });
    panel.onkeydown = (event) => this.#press(event);
    panel.onclick = ({ target }) => {
      const piece = target.closest(".mention");
      if (piece) jump(toMention(episode, Number(piece.dataset.mention)));
    };
  }

  draw() {
    if (!passages.length) return;
    const step = stepIn(this.#episode);
    const anaphor = step && this.#episode.mentions[linkOf(step)[0]];
    this.#scrollTo(place.token ?? anaphor?.start ?? 0, place.step, this.#panel.offsetWidth);
    this.#paintInSight();
  }

  // Only a move to a step or a token, or a new width, scrolls. Else the reader stays in place.
  #scrollTo = whenChanged((token) => {
    const index = this.#passages.findIndex(({ end }) => token < end);
    this.#paintAround(index);
    reveal(this.#passages[index].rangeOf({ start: token, end: token + 1 }), this.#panel);
  });

  #paintInSight() {
    const middle = this.#panel.scrollTop + this.#panel.clientHeight / 2;
    let [low, high] = [0, this.#passages.length - 1];
    while (low < high) {
      const half = Math.ceil((low + high) / 2);
      if (this.#passages[half].element.offsetTop <= middle) low = half;
      else high = half - 1;
    }
    this.#paintAround(low);
  }

  #paintAround(index) {
    const height = Math.max(this.#passages[index].element.offsetHeight, 100);
    this.#paint(index, Math.ceil(this.#panel.clientHeight / height), place);
  }

  // It runs again whenever the place or the passages in sight have changed.
  #paint = whenChanged((index, reach) => {
    const near = this.#passages.slice(Math.max(index - reach, 0), index + reach + 1);
    for (const passage of new Set([...this.#near, ...near])) {
      passage.element.classList.toggle("near", near.includes(passage));
    }
    this.#near = near;
    const lookOf = this.#looks();
    for (const passage of near) passage.paint(lookOf);
    this.#highlightHits();
  });

  #highlightHits() {
    for (const range of this.#hits) found.delete(range);
    this.#hits = this.#near.flatMap((passage) => {
      const hits = hitsOf(place.find).filter((hit) => passage.overlaps(hit));
      return hits.map((hit) => passage.rangeOf(hit));
    });
    for (const range of this.#hits) found.add(range);
  }

  #looks() {
    const episode = this.#episode;
    const { forest } = episode;
    const [number, step, selected] = [
      place.step[episode.side],
      stepIn(episode),
      selectedIn(episode),
    ];
    const [anaphor, antecedent] = step ? linkOf(step, actionIn(episode)) : [];
    const selectedRoot = selected === null ? null : forest.rootOf(selected, number);
    const faultOf = faultsAt(episode, number);
    return (mention) => {
      const label = forest.labelOf(mention, number);
      return {
        label,
        entity: place.gold && episode.mentions[mention].entity,
        fault: place.gold ? faultOf(mention) : "",
        current: mention === selected,
        classes: {
          merged: label > 0,
          dropped: episode.isDropped(mention, number),
          selected: forest.rootOf(mention, number) === selectedRoot,
          anaphor: mention === anaphor,
          antecedent: mention === antecedent,
        },
      };
    };
  }

  #press(event) {
    const episode = this.#episode;
    const [selected, step] = [selectedIn(episode), stepIn(episode)];
    const from = selected ?? (step ? linkOf(step)[0] : -1);
    const next = from + { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (episode.mentions[next]) move(toSelect(episode, next));
    else if (event.key === "Enter" && selected !== null) jump(toMention(episode, selected));
    else return;
    event.preventDefault();
  }
}
