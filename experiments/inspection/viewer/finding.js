// Where a query occurs in the text. Case, spaces and invisible characters do not count, so "Ann's"
// also finds a corpus's "Ann 's".
import { tokens } from "data.js";
import { whenChanged } from "elements.js";

const fold = (text) =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/[\s\p{Default_Ignorable_Code_Point}]/gu, "");

// The folded text, and the token that each of its characters is from.
const index = whenChanged(() => {
  const folded = tokens.map(fold);
  const owners = folded.flatMap((token, offset) => Array(token.length).fill(offset));
  return { text: folded.join(""), owners };
});

// Spans of whole words, or if there are none, of the words that hold the query.
export const hitsOf = whenChanged((query) => {
  const wanted = fold(query);
  if (!wanted) return [];
  const { text, owners } = index();
  const isBoundary = (at) => owners[at - 1] !== owners[at];
  const [whole, partial] = [new Map(), new Map()];
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + 1)) {
    const after = at + wanted.length;
    const hits = isBoundary(at) && isBoundary(after) ? whole : partial;
    hits.set(owners[at], { start: owners[at], end: owners[after - 1] + 1 });
  }
  return [...(whole.size ? whole : partial).values()];
});
