/**
 * Each screen's address, after the #: nothing or `mine` for the lobby, a room's code,
 * `play/GAME/OPTION=VALUE…` for the queue, `replay/MATCH/STEP`, `top/GAME`,
 * `player/NAME`, and `account` or `account/new`.
 */

/** @typedef {{screen: "lobby", mine: boolean} | {screen: "room", code: string}
 *   | {screen: "queue", words: string[]} | {screen: "replay", match: string, step: number}
 *   | {screen: "top", game: string} | {screen: "profile", name: string}
 *   | {screen: "account", isNew: boolean}} Address */

/** @returns {Address} */
export function here() {
  const [first, ...rest] = location.hash.slice(1).split("/").map(decode);
  if (first === "replay" && rest[0]) {
    return { screen: "replay", match: rest[0], step: parseInt(rest[1]) || 0 };
  }
  if (first === "play" && rest[0]) return { screen: "queue", words: rest };
  if (first === "top" && rest[0]) return { screen: "top", game: rest[0] };
  if (first === "player" && rest[0]) return { screen: "profile", name: rest[0] };
  if (first === "account") return { screen: "account", isNew: rest[0] === "new" };
  if (/^[A-Z]{5}$/i.test(first)) return { screen: "room", code: first.toUpperCase() };
  return { screen: "lobby", mine: first === "mine" };
}

/** @param {string} part */
function decode(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

/** @param {...(string | number)} parts */
export function to(...parts) {
  return `#${parts.map((part) => encodeURIComponent(part).replaceAll("%3D", "=")).join("/")}`;
}

/** @param {string} hash
 * @param {boolean} replace Whether Back should skip the screen that is being left. */
export function go(hash, replace = false) {
  if (hash === (location.hash || "#")) return;
  const url = location.pathname + location.search + (hash === "#" ? "" : hash);
  history[replace ? "replaceState" : "pushState"](null, "", url);
}

/** The code in what was typed or pasted, which may be a whole link.
 * @param {string} text */
export function codeIn(text) {
  return (/#([A-Z]{5})\b/i.exec(text)?.[1] ?? text).trim().toUpperCase();
}
