// Renders the heading, the word bank, and the clues, words or lengths. All strings are text.

import { createElement, getElement } from "./dom.js";
import { puzzle } from "./puzzle.js";

/** Convert [text, isItalic] pairs to nodes. */
export const createTextNodes = (runs) =>
  runs.map(([text, isItalic]) => (isItalic ? createElement("i", {}, text) : text));

export function drawHeading() {
  const createBlock = (tag, runs) => createElement(tag, { dir: "auto" }, ...createTextNodes(runs));
  const notes = puzzle.notes.map((runs) => createBlock("p", runs));
  const hasTitle = puzzle.title.some(([text]) => text);
  getElement("heading").append(hasTitle ? createBlock("h1", puzzle.title) : "", ...notes);
}

export function appendSection(heading, className, itemContents) {
  const items = itemContents.map((nodes) => createElement("li", {}, ...nodes));
  const children = [createElement("h2", {}, heading), createElement("ul", {}, ...items)];
  getElement("lists").append(createElement("section", { className }, ...children));
  return items;
}

export function drawWordBank() {
  const words = puzzle.wordBank.map((word) => [word]);
  if (words.length) appendSection(puzzle.text.word_bank, "words word-bank", words);
}
