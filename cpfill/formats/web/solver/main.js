// Entry point of the solver's page. It connects the controls to the mode that suits the puzzle.

import { blackoutMode } from "./blackout.js";
import { crosswordMode } from "./crossword.js";
import { getElement } from "./dom.js";
import { drawHeading, drawWordBank } from "./lists.js";
import { allCells, commitProgress, formatMistakes, incorrectCells } from "./puzzle.js";
import { progress, puzzle, showMessage } from "./puzzle.js";
import { onRedraw, redraw } from "./state.js";

const mode = puzzle.letters ? blackoutMode : crosswordMode;
const gridInput = getElement("grid-input");
const coloredCells = allCells.filter((cell) => puzzle.colors[cell]);

const BUTTON_HANDLERS = {
  check() {
    const mistakes = mode.listMistakes();
    for (const cell of mistakes) incorrectCells.add(cell);
    showMessage(formatMistakes(mistakes.length));
    redraw();
  },
  reveal() {
    mode.revealWord();
    commitProgress();
  },
  restart() {
    if (!confirm(`${puzzle.text.restart}?`)) return;
    Object.assign(progress, { values: {}, revealed: [] });
    incorrectCells.clear();
    commitProgress();
  },
};
for (const [id, onclick] of Object.entries(BUTTON_HANDLERS))
  Object.assign(getElement(id), { onclick, textContent: puzzle.text[id] });

gridInput.onkeydown = (event) => {
  const handler = mode.keyHandlers[event.key];
  if (!handler || event.altKey || event.ctrlKey || event.metaKey || event.isComposing) return;
  event.preventDefault();
  handler(event);
};
// A click keeps the focus in `gridInput`, so that a virtual keyboard stays open.
for (const id of ["grid", "buttons"]) getElement(id).onmousedown = (event) => event.preventDefault();
getElement("grid").onclick = ({ target }) => {
  if (target.dataset.cell) mode.activateCell(Number(target.dataset.cell));
  gridInput.focus({ preventScroll: true });
};

onRedraw(() => {
  const given = [...puzzle.givens, ...progress.revealed];
  mode.draw({ given, incorrect: incorrectCells, colored: coloredCells });
  const mistakeCount = mode.isComplete() ? mode.listMistakes(allCells).length : null;
  document.body.classList.toggle("solved", mistakeCount === 0);
  if (mistakeCount === 0) showMessage(puzzle.text.solved);
  else if (mistakeCount && !getElement("message").textContent)
    showMessage(formatMistakes(mistakeCount));
});

document.body.dir = puzzle.isRightToLeft ? "rtl" : "ltr";
getElement("grid-hint").textContent = mode.hint;
drawHeading();
drawWordBank();
mode.start();
redraw();
for (const cell of coloredCells)
  getElement(`cell-${cell}`).style.setProperty("--color", puzzle.colors[cell]);
