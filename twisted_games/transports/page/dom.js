/** Making and finding elements. Text only ever goes in as text. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...(Node | string)} children
 */
export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/**
 * @param {string} text
 * @param {string} label What a screen reader says. It also finds the button again.
 * @param {() => void} action
 */
export function button(text, label, action) {
  const element = make("button", { type: "button", "aria-label": label, "data-key": label }, text);
  element.addEventListener("click", action);
  return element;
}

/** @param {string} id */
export function find(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no #${id}.`);
  return element;
}

/** @param {string} id */
export function field(id) {
  return /** @type {HTMLInputElement} */ (find(id));
}

/** Leaves equal text alone, which a screen reader would say again.
 * @param {Element} element
 * @param {string} text */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Replace an element's children, and keep the focus on the one with the same key.
 * @param {HTMLElement} parent
 * @param {Node[]} children */
export function fill(parent, children) {
  const focused = document.activeElement;
  const key = parent.contains(focused) && focused?.getAttribute("data-key");
  parent.replaceChildren(...children);
  if (key) {
    const again = parent.querySelector(`[data-key="${CSS.escape(key)}"]`);
    if (again instanceof HTMLElement) again.focus({ preventScroll: true });
  }
}

/** @param {string} id
 * @param {() => void} action */
export function onSubmit(id, action) {
  find(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

/** @param {string} id
 * @param {() => void} action */
export function onClick(id, action) {
  find(id).addEventListener("click", action);
}

/** Storage, or a stand-in where the browser forbids it.
 * @param {"localStorage" | "sessionStorage"} kind
 * @returns {Record<string, string | undefined>} */
export function storage(kind) {
  try {
    return window[kind] ?? {};
  } catch {
    return {};
  }
}
