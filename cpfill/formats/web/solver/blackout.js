// Solving a blackout, by tapping the cells to black out.

import { drawGrid } from "./cells.js";
import { getColumn, getRow, moveToCell } from "./cursor.js";
import { createSpan, getElement, setText } from "./dom.js";
import { NAVIGATION_KEY_HANDLERS } from "./keyboard.js";
import { appendSection } from "./lists.js";
import { allCells, commitProgress, escapeCellText } from "./puzzle.js";
import { progress, puzzle, revealCell, setCellValue } from "./puzzle.js";
import { BLOCK, state } from "./state.js";

let lengthItems; // one list item for each of `puzzle.lengths`

const isBlackedOut = (cell) => puzzle.letters[cell] === null || Boolean(progress.values[cell]);

const blackoutSolutions = puzzle.solutions.map((indices) => {
  const slots = indices.map((index) => puzzle.slots[index]);
  return { slots, letterCells: new Set(slots.flatMap((slot) => slot.cells)) };
});

/** Return the solution with the fewest mistakes, then the most letters, that fits the reveals. */
function findNearestSolution() {
  const matchesReveals = ({ letterCells }) =>
    progress.revealed.every((cell) => letterCells.has(cell) !== isBlackedOut(cell));
  const countMistakes = ({ letterCells }) => [...letterCells].filter(isBlackedOut).length;
  const compareSolutions = (a, b) =>
    countMistakes(a) - countMistakes(b) || b.letterCells.size - a.letterCells.size;
  return blackoutSolutions.filter(matchesReveals).sort(compareSolutions)[0];
}

/** Return the length of every run of two or more remaining letters, across and down. */
function listRunLengths() {
  const lines = Array.from({ length: puzzle.height + puzzle.width }, () => "");
  for (const cell of allCells)
    for (const index of [getRow(cell), puzzle.height + getColumn(cell)])
      lines[index] += isBlackedOut(cell) ? " " : "x";
  return (lines.join(" ").match(/xx+/g) ?? []).map((run) => run.length);
}

/** Return the cells of `slot`, and the cells before and after it that are in the grid. */
function listCellsWithEnds({ cells, direction }) {
  const step = direction === "across" ? 1 : puzzle.width;
  const isInLine = (cell) => direction === "down" || getRow(cell) === getRow(cells[0]);
  const ends = [cells[0] - step, cells.at(-1) + step];
  return [...cells, ...ends.filter((cell) => cell in allCells && isInLine(cell))];
}

function toggleCell(cell) {
  setCellValue(cell, !progress.values[cell]);
  moveToCell(cell);
  commitProgress();
}

export const blackoutMode = {
  hint: "Move with the arrows. Space blacks out a letter, or restores it.",

  keyHandlers: {
    ...NAVIGATION_KEY_HANDLERS,
    Tab: null,
    Home: null,
    End: null,
    " ": () => toggleCell(state.cursor.cell),
    Enter: () => toggleCell(state.cursor.cell),
  },

  start() {
    const [{ heading, items }] = puzzle.sections;
    const createItem = ({ runs: [[text]] }) => [createSpan("", text), createSpan("ticks", "")];
    lengthItems = appendSection(heading, "", items.map(createItem));
    lengthItems[0].parentElement.ariaLive = "polite";
    Object.assign(getElement("grid-input"), { readOnly: true, inputMode: "none" });
    getElement("current-clue").hidden = true;
    document.body.classList.add("blackout");
  },

  activateCell: toggleCell,

  listMistakes: () => [...findNearestSolution().letterCells].filter(isBlackedOut),

  isComplete() {
    const { letterCells } = findNearestSolution();
    return allCells.every((cell) => isBlackedOut(cell) || letterCells.has(cell));
  },

  revealWord() {
    const { slots, letterCells } = findNearestSolution();
    const isRevealed = (cell) => progress.revealed.includes(cell);
    const cells = slots.map(listCellsWithEnds).find((line) => !line.every(isRevealed));
    for (const cell of cells ?? allCells) revealCell(cell, !letterCells.has(cell));
  },

  draw(cellsByClass) {
    drawGrid(
      puzzle.letters.map((letter) => escapeCellText(letter) ?? BLOCK),
      {
        ...cellsByClass,
        cursor: [],
        focused: [state.cursor.cell],
        "blacked-out": allCells.filter(isBlackedOut),
      },
    );
    const runLengths = listRunLengths();
    puzzle.lengths.forEach(([length, expectedCount], index) => {
      const count = runLengths.filter((runLength) => runLength === length).length;
      // With too many runs of one length, it is unknown which of them are words.
      setText(lengthItems[index].lastChild, "✓".repeat(count <= expectedCount ? count : 0));
      lengthItems[index].classList.toggle("complete", count === expectedCount);
    });
  },
};
