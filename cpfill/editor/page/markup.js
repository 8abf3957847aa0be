// Formatted clues. Tags are never parsed as HTML: each becomes a new element without attributes.

import { createElement } from "./dom.js";

const FORMATTING_TAGS = new Set("b cite code del em i s small strong sub sup u".split(" "));

/** Render `tokens`, in which text alternates with tags. Other tags have no effect. */
export function renderMarkup(tokens) {
  const openNodes = [new DocumentFragment()];
  tokens.forEach((token, index) => {
    if (index % 2 === 0) return openNodes.at(-1).append(token);
    const [, slash, name] = token.toLowerCase().match(/<(\/?)(\w+)/);
    if (!FORMATTING_TAGS.has(name)) return;
    if (!slash) openNodes.push(openNodes.at(-1).appendChild(createElement(name)));
    else if (openNodes.length > 1) openNodes.pop();
  });
  return openNodes[0];
}

/** Add or remove <i> and </i> around the selected text of `input`. */
export function toggleItalics(input) {
  const { value, selectionStart: start, selectionEnd: end } = input;
  const [opening, closing, text] = ["<i>", "</i>", value.slice(start, end)];
  if (value.endsWith(opening, start) && value.startsWith(closing, end))
    return input.setRangeText(text, start - opening.length, end + closing.length, "select");
  input.setRangeText(opening + text + closing);
  input.setSelectionRange(start + opening.length, end + opening.length);
}
