// What `packing.py` put in the page.
const packed = JSON.parse(document.getElementById("data").textContent);

export const { tokens, gaps, passages, hasGold } = packed;

export const textOf = ({ start, end }) =>
  tokens
    .slice(start, end)
    .map((token, i) => (i ? gaps[start + i] : "") + token)
    .join("");

// For a label: on one line, and without the marks that could reorder the figures beside it.
export const wordsOf = (span) =>
  textOf(span)
    .replace(/\s+/g, " ")
    .replace(/\p{Bidi_Control}/gu, "");

async function inflate(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length).map((_, i) => binary.charCodeAt(i));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

async function rowsOf(columns) {
  const rows = [];
  for (const [key, column] of Object.entries(columns)) {
    (await inflate(column)).forEach((value, i) => ((rows[i] ??= {})[key] = value));
  }
  return rows;
}

export const records = await Promise.all(
  packed.episodes.map(async (episode) => ({
    ...episode,
    mentions: await rowsOf(episode.mentions),
    steps: await rowsOf(episode.steps),
  })),
);
