/** What the browser keeps. Where it forbids that, things last as long as the page. */

/** @param {"localStorage" | "sessionStorage"} kind
 * @returns {Record<string, string | undefined>} */
function open(kind) {
  try {
    return window[kind] ?? {};
  } catch {
    return {};
  }
}

export const browser = open("localStorage");
export const tab = open("sessionStorage");

/** @param {string} key
 * @returns {any[]} */
export function readList(key) {
  try {
    const list = JSON.parse(browser[key] ?? "[]");
    return Array.isArray(list) ? list : [];
  } catch {
    return [];
  }
}
