// The episodes on the page: one, or two to compare. Steps count from 1, and 0 is the start.
import { records, wordsOf } from "data.js";
import { Forest } from "forest.js";

// The anaphor and antecedent behind an action. A pass or a drop has the step's mention alone.
export const linkOf = (step, action = step.action) => step.links[action - 1] ?? [step.mention];

export const isDrop = (step, action = step.action) => action === step.drop;

const keyOf = ({ start, end }) => `${start} ${end}`;

class Episode {
  #bySpan;
  #ownMerge = [];
  #anyMerge = [];
  #turn = [];
  #lastOffer = [];
  #droppedAt = [];
  #withStep;

  constructor(record, side) {
    Object.assign(this, record, { side, name: "AB"[side] });
    this.words = this.mentions.map(wordsOf);
    this.#bySpan = new Map(this.mentions.map((mention, i) => [keyOf(mention), i]));
    this.forest = new Forest(this.mentions.length);
    this.steps.forEach((step, index) => {
      const link = linkOf(step);
      step.number = index + 1;
      this.#turn[link[0]] ??= step.number;
      for (const [anaphor] of step.links) this.#lastOffer[anaphor] = step.number;
      if (isDrop(step)) this.#droppedAt[step.mention] = step.number;
      if (link.length < 2) return;
      this.forest.merge(link, step.number);
      this.#ownMerge[link[0]] ??= step.number;
      this.#anyMerge[link[1]] ??= step.number;
    });
    this.#withStep = [...this.mentions.keys()].filter((mention) => this.stepOf(mention));
  }

  step(number) {
    return this.steps[number - 1];
  }

  isDropped(mention, number = this.steps.length) {
    return this.#droppedAt[mention] <= number;
  }

  scoreAt(number) {
    return this.step(number)?.score ?? this.firstScore;
  }

  // The step that decided on it: its merge as the anaphor, or else its pass. Some have neither.
  turnOf(mention) {
    return this.#ownMerge[mention] ?? this.#turn[mention];
  }

  // The step to show for it. The text's first mention has no turn, but another may join it. Under
  // best-first, one pass can discard the merges of many anaphors.
  stepOf(mention) {
    return this.turnOf(mention) ?? this.#anyMerge[mention] ?? this.#lastOffer[mention];
  }

  // The step for the mention with this span, or else for the nearest one that has a step.
  stepAt(span) {
    const own = this.stepOf(this.mentionAt(span));
    return own ?? this.stepOf(this.nearest(span.start, this.#withStep));
  }

  // The index of the mention with this span, if there is one.
  mentionAt(span) {
    return this.#bySpan.get(keyOf(span));
  }

  // The one of these mentions that starts nearest to a token.
  nearest(token, among) {
    const distance = (mention) => Math.abs(this.mentions[mention].start - token);
    return among.reduce((a, b) => (distance(b) < distance(a) ? b : a), among[0]);
  }
}

export const episodes = records.map((record, side) => new Episode(record, side));

// What to call the actions other than pass.
const hasDrops = episodes.some(({ steps }) => steps.some((step) => isDrop(step)));
export const MOVES = hasDrops ? "merges and drops" : "merges";
