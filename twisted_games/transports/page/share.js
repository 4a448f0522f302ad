/**
 * Hands a link to the person, so that they can send it to somebody.
 *
 * The link goes to the device's share sheet, if there is one, and otherwise to the clipboard.
 * Browsers offer the sheet only over HTTPS, and allow either way only soon after a tap. If neither
 * works, the banner shows the link.
 */

import { button } from "./controls.js";
import { icon } from "./icons.js";
import { h } from "./preact.js";

/** @import {App} from "./app.js" */
/** @import {Props} from "./preact.js" */

/** @typedef {{title: string, url: string}} Link `url` may be relative, such as "#KXQTB". */

const COPIED_MS = 2500;

/** The link that has just been copied, or "". */
let copiedUrl = "";
let copiedTimer = 0;

/**
 * Draw a button that shares a link. For a moment after copying it, the button says so.
 *
 * @param {App} app
 * @param {string} text
 * @param {Link} link
 * @param {Props} props
 */
export function shareButton(app, text, link, props = {}) {
  const isCopied = copiedUrl === absolute(link.url);
  const label = h("span", null, isCopied ? "Link copied" : text);
  const content = [icon(isCopied ? "check" : "share"), label];
  return button(content, () => share(app, link), { "aria-live": "polite", ...props });
}

/**
 * Open the share sheet with a link, or else copy the link.
 *
 * @param {App} app
 * @param {Link} link
 */
async function share(app, { title, url }) {
  const wholeUrl = absolute(url);
  if ("share" in navigator && (await offerInSheet({ title, url: wholeUrl }))) return;

  if (copy(wholeUrl)) showAsCopied(app, wholeUrl);
  else app.addNote(`The link is ${wholeUrl}`);
  app.draw();
}

/** @param {string} url */
function absolute(url) {
  return new URL(url, location.href).href;
}

/**
 * Return whether the sheet opened. The person may have closed it again without sending the link.
 *
 * @param {Link} link
 */
async function offerInSheet(link) {
  try {
    await navigator.share(link);
    return true;
  } catch (error) {
    // The second error means that the sheet is still open from an earlier tap.
    return ["AbortError", "InvalidStateError"].includes(/** @type {Error} */ (error).name);
  }
}

/**
 * Put text on the clipboard, and return whether that worked. This uses the old `execCommand`,
 * because the clipboard API works only over HTTPS.
 *
 * @param {string} text
 */
function copy(text) {
  /** @param {ClipboardEvent} event */
  function onCopy(event) {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  }
  // Safari copies only while something is selected.
  const selection = getSelection();
  selection?.selectAllChildren(document.querySelector("h1") ?? document.body);
  document.addEventListener("copy", onCopy);
  const wasCopied = document.execCommand("copy");
  document.removeEventListener("copy", onCopy);
  selection?.removeAllRanges();
  return wasCopied;
}

/**
 * @param {App} app
 * @param {string} url
 */
function showAsCopied(app, url) {
  copiedUrl = url;
  clearTimeout(copiedTimer);
  copiedTimer = setTimeout(() => {
    copiedUrl = "";
    app.draw();
  }, COPIED_MS);
}
