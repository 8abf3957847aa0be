// Marks the editor's state on the grid: locks, the selection, a preview and the letters that fit.

import { drawGrid } from "./cells.js";
import { getCurrentSlot, getSelectedCells } from "./cursor.js";
import { OPEN, getDisplayedCells, onRedraw, state } from "./state.js";

// Maximum number of possible letters for shading levels 1, 2 and 3.
const SHADING_THRESHOLDS = [6, 3, 1];

let drawnDependencies = []; // inputs of the last render, compared by identity

onRedraw(({ puzzle, preview, revision }) => {
  if (!puzzle) return;
  const { cursor, analysis, pendingEdits } = state;
  const dependencies = [
    revision,
    pendingEdits.at(-1),
    ...Object.values(cursor),
    state.highlightedCells,
  ];
  dependencies.push(analysis.letters, analysis.verdict?.cells);
  if (dependencies.every((dependency, index) => dependency === drawnDependencies[index])) return;
  drawnDependencies = dependencies;

  const cells = getDisplayedCells();
  const contents = preview?.cells ?? cells;
  const cellsByClass = {
    shaded: puzzle.shaded,
    "cell-lock": puzzle.lockedCells,
    locked: puzzle.locked,
    "in-slot": getCurrentSlot()?.cells,
    conflict: preview ? [] : analysis.verdict?.cells,
    selected: getSelectedCells(),
    highlighted: state.highlightedCells,
    proposed: [...cells.keys()].filter((cell) => contents[cell] !== cells[cell]),
  };
  const notes = contents.map((content, cell) => {
    const letters = content === OPEN ? analysis.letters[cell] : undefined;
    const level = SHADING_THRESHOLDS.filter((threshold) => letters?.length <= threshold).length;
    if (level) (cellsByClass[`shading-${level}`] ??= []).push(cell);
    return level ? `letters that fit: ${letters.join(" ") || "none"}` : "";
  });
  drawGrid(contents, cellsByClass, notes);
});
