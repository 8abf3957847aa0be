// The puzzle that is embedded in the page, and the solver's progress, which localStorage keeps.

import { getElement, setText } from "./dom.js";
import { redraw, state } from "./state.js";

const { puzzle: encodedPuzzle, storageKey } = document.body.dataset;

/** `answer` has null for a block. A blackout has `letters`, and `solutions` as `slots` indices. */
export const puzzle = JSON.parse(atob(encodedPuzzle));
state.view = { puzzle };

/** Return `text` in a form that differs from the BLOCK and OPEN markers. */
export const escapeCellText = (text) => ({ "#": "＃", "-": "−" })[text] ?? text;

export const allCells = [...puzzle.answer.keys()];

function loadProgress() {
  try {
    return JSON.parse(localStorage.getItem(storageKey));
  } catch {
    return null; // localStorage is disabled, as in some attachment viewers
  }
}

/** `values` holds by cell a typed letter or, in a blackout, whether the cell is blacked out. */
export const progress = { values: {}, revealed: [], ...loadProgress() };
export const incorrectCells = new Set(); // marked by the last check, until they change

export const showMessage = (text) => setText(getElement("message"), text);
export const formatMistakes = (count) =>
  count ? puzzle.text.mistakes.replace("{}", count) : puzzle.text.no_mistakes;

export function setCellValue(cell, value) {
  if (puzzle.givens.includes(cell) || progress.revealed.includes(cell)) return;
  progress.values[cell] = value;
  incorrectCells.delete(cell);
}

export function revealCell(cell, value) {
  setCellValue(cell, value);
  if (!progress.revealed.includes(cell)) progress.revealed.push(cell);
}

export function commitProgress() {
  try {
    localStorage.setItem(storageKey, JSON.stringify(progress));
  } catch {
    // localStorage is disabled or full, so progress lasts until the page is closed.
  }
  showMessage("");
  redraw();
}
