/**
 * Measures what stands above a screen, so that a match can fill exactly the rest of the window.
 *
 * The header, the banner and the reminders come and go, and their text wraps, so no stylesheet can
 * know their heights. This module keeps them in two CSS variables, which page.css declares.
 */

const observer = new ResizeObserver(measure);

/**
 * Measure again whenever an element changes its size. Give this function as the element's `ref`.
 *
 * @param {Element | null} element It is null when the element leaves the page.
 */
export function watchHeight(element) {
  if (element) observer.observe(element, { box: "border-box" });
}

/** @param {ResizeObserverEntry[]} entries */
function measure(entries) {
  for (const { target } of entries) {
    if (!target.isConnected) observer.unobserve(target);
  }
  const banner = boxOf("banner").height;
  const above = boxOf("screen").top - boxOf("page").top;
  const { style } = document.documentElement;
  style.setProperty("--banner-height", `${banner}px`);
  style.setProperty("--above-screen", `${above}px`);
}

/** @param {string} id */
function boxOf(id) {
  return document.getElementById(id)?.getBoundingClientRect() ?? new DOMRect();
}
