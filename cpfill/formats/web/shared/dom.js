// DOM construction, notifications and prompts. Strings are inserted as text, never as HTML.

const MIN_TOAST_MILLISECONDS = 6000;
const MILLISECONDS_PER_CHARACTER = 80; // reading time for a long toast
const SVG_NAMESPACE = "http://www.w3.org/2000/svg";

export const getElement = (id) => document.getElementById(id);

/** Create an element and assign `properties` to it, such as className or onclick. */
export function createElement(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export const createSpan = (className, text) => createElement("span", { className }, text);

export function createSvgElement(tag, attributes = {}, ...children) {
  const node = document.createElementNS(SVG_NAMESPACE, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** Set the text only if it differs, so that a screen reader does not repeat it. */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

export const formatCount = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Wrap `callback` so that a call with the same arguments as the previous one is skipped. */
export function skipIfUnchanged(callback) {
  let previousKey;
  return (...values) => {
    const key = JSON.stringify(values);
    if (key === previousKey) return;
    previousKey = key;
    callback(...values);
  };
}

/** Wrap a click handler so that the second click of a double-click is ignored. */
export const ignoreDoubleClick = (handler) => (event) => event.detail > 1 || handler(event);

let toastTimer;

export function showToast(text) {
  getElement("toast").textContent = text;
  clearTimeout(toastTimer);
  const duration = Math.max(MIN_TOAST_MILLISECONDS, text.length * MILLISECONDS_PER_CHARACTER);
  toastTimer = setTimeout(() => getElement("toast").replaceChildren(), duration);
}

/** Put `text` in the live region for screen readers. */
export const announce = (text) => setText(getElement("announcement"), text);

/**
 * Show a modal prompt. `choices` maps each choice to its button label; the first is the default. If
 * `value` is given, the prompt has a text field. Resolves to {choice, value}, where `choice` is ""
 * on cancel. `error` explains why the previous value was rejected.
 */
export function showPrompt({ heading, text = "", choices, value, error = "" }) {
  const dialog = getElement("prompt");
  const input = getElement("prompt-input");
  getElement("prompt-heading").textContent = heading;
  getElement("prompt-text").textContent = text;
  getElement("prompt-error").textContent = error;
  input.hidden = value === undefined;
  input.value = value ?? "";
  const buttons = Object.entries({ ...choices, "": "Cancel" }).map(([choice, label], index) =>
    createElement("button", { value: choice, className: index ? "" : "primary" }, label),
  );
  getElement("prompt-choices").replaceChildren(...buttons);
  dialog.returnValue = "";
  dialog.showModal();
  input.select();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve({ choice: dialog.returnValue, value: input.value.trim() });
  });
}
