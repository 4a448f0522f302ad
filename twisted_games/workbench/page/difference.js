/**
 * Finds what has changed between two texts that Python wrote for a value.
 *
 * The texts are cut into tokens: strings, words, numbers and single signs, each with the spaces
 * after it. Spaces are not compared, since a small change can make Python break its lines
 * elsewhere. The change is the fewest tokens that must be replaced, removed or added, which is
 * Levenshtein's distance. So a piece that moves on a board shows as two cells that were replaced.
 */

/** @typedef {{kind: "same" | "removed" | "added", text: string}} Run */

const TOKEN = /(?:'(?:\\.|[^'\\\s]){0,12}'|[\p{L}\p{N}_.]+|\S)\s*/gu;
/** The work grows with the product of the two lengths. Above this, all counts as changed. */
const MOST_PAIRS = 1_000_000;

/**
 * Describe `after` as runs of text that were kept, removed from `before`, or added.
 *
 * @param {string} before
 * @param {string} after
 * @returns {Run[]}
 */
export function difference(before, after) {
  const old = before.match(TOKEN) ?? [];
  const fresh = after.match(TOKEN) ?? [];
  if (old.length * fresh.length > MOST_PAIRS) {
    return [
      { kind: "removed", text: before },
      { kind: "added", text: after },
    ];
  }
  return joinRuns(align(old, fresh));
}

/**
 * Give a run for each token.
 *
 * @param {string[]} old
 * @param {string[]} fresh
 */
function align(old, fresh) {
  const oldKeys = old.map((token) => token.trimEnd());
  const freshKeys = fresh.map((token) => token.trimEnd());
  const edits = editCounts(oldKeys, freshKeys);
  /** @type {Run[]} */
  const runs = [];
  let i = 0;
  let j = 0;
  while (i < old.length || j < fresh.length) {
    const left = edits[i][j] - 1;
    if (oldKeys[i] === freshKeys[j]) {
      runs.push({ kind: "same", text: fresh[j++] });
      i += 1;
    } else if (edits[i + 1]?.[j + 1] === left) {
      runs.push({ kind: "removed", text: oldKeys[i++] }, { kind: "added", text: fresh[j++] });
    } else if (edits[i + 1]?.[j] === left) {
      runs.push({ kind: "removed", text: old[i++] });
    } else {
      runs.push({ kind: "added", text: fresh[j++] });
    }
  }
  return runs;
}

/**
 * Make the table whose entry [i][j] is the fewest edits that turn `old` from token i on into
 * `fresh` from token j on.
 *
 * @param {string[]} old
 * @param {string[]} fresh
 */
function editCounts(old, fresh) {
  const edits = Array.from({ length: old.length + 1 }, () => new Uint32Array(fresh.length + 1));
  for (let i = old.length; i >= 0; i--) {
    for (let j = fresh.length; j >= 0; j--) {
      if (i === old.length || j === fresh.length) edits[i][j] = old.length - i + fresh.length - j;
      else if (old[i] === fresh[j]) edits[i][j] = edits[i + 1][j + 1];
      else edits[i][j] = 1 + Math.min(edits[i + 1][j + 1], edits[i + 1][j], edits[i][j + 1]);
    }
  }
  return edits;
}

/**
 * Join neighbouring runs, so that each change is one removal and then one addition.
 *
 * @param {Run[]} runs
 */
function joinRuns(runs) {
  /** @type {Run[]} */
  const joined = [];
  for (const run of runs) {
    const followsAddition = run.kind === "removed" && joined.at(-1)?.kind === "added";
    const place = joined.length - (followsAddition ? 1 : 0);
    if (joined[place - 1]?.kind === run.kind) joined[place - 1].text += run.text;
    else joined.splice(place, 0, run);
  }
  return joined;
}
