// Cursor movement and selection. The slots are computed in Python.

import { BLOCK, getDisplayedCells, redraw, state } from "./state.js";

const { cursor } = state;
const getPuzzle = () => state.view.puzzle;

export const getRow = (cell) => Math.floor(cell / getPuzzle().width);
export const getColumn = (cell) => cell % getPuzzle().width;

/** Return the slot at the cursor, preferring its direction, or undefined. */
export function getCurrentSlot() {
  const slotsAtCursor = getPuzzle().slots.filter((slot) => slot.cells.includes(cursor.cell));
  return slotsAtCursor.find((slot) => slot.direction === cursor.direction) ?? slotsAtCursor[0];
}

/** Return the selected rectangle as [top, left, bottom, right], or null. */
export function getSelectedRegion() {
  if (cursor.anchor === null) return null;
  const corners = [cursor.anchor, cursor.cell];
  const [rows, columns] = [corners.map(getRow), corners.map(getColumn)];
  return [Math.min(...rows), Math.min(...columns), Math.max(...rows), Math.max(...columns)];
}

export function getSelectedCells() {
  if (!getSelectedRegion()) return [];
  const [top, left, bottom, right] = getSelectedRegion();
  const isSelected = (cell) =>
    top <= getRow(cell) &&
    getRow(cell) <= bottom &&
    left <= getColumn(cell) &&
    getColumn(cell) <= right;
  return [...getPuzzle().cells.keys()].filter(isSelected);
}

export function moveToCell(cell, { direction = cursor.direction, select = false } = {}) {
  const anchor = select ? (cursor.anchor ?? cursor.cell) : null;
  Object.assign(cursor, { cell, direction, anchor: anchor === cell ? null : anchor });
  state.highlightedCells = [];
  redraw();
}

export const moveToSlot = (slot) => moveToCell(slot.cells[0], { direction: slot.direction });

/** Return the cell at this offset from the cursor, or null if it is outside the grid. */
export function getNeighbor(rows, columns) {
  const [row, column] = [getRow(cursor.cell) + rows, getColumn(cursor.cell) + columns];
  const { height, width } = getPuzzle();
  return row >= 0 && row < height && column >= 0 && column < width ? row * width + column : null;
}

/** Move by `step` (1 or -1) in the slot's direction, stopping at blocks and edges. */
export function advanceCursor(step) {
  const direction = getCurrentSlot()?.direction ?? cursor.direction;
  const nextCell = direction === "across" ? getNeighbor(0, step) : getNeighbor(step, 0);
  moveToCell(
    nextCell === null || getDisplayedCells()[nextCell] === BLOCK ? cursor.cell : nextCell,
    { direction },
  );
}

export const toggleDirection = () =>
  moveToCell(cursor.cell, { direction: cursor.direction === "across" ? "down" : "across" });

/** Move to the next (`step` 1) or previous (`step` -1) slot, in clue order. */
export function moveToAdjacentSlot(step) {
  const { slots } = getPuzzle();
  if (!slots.length) return;
  const currentIndex = slots.indexOf(getCurrentSlot());
  const nextIndex = slots.findIndex(
    (slot) => slot.direction === cursor.direction && slot.cells[0] > cursor.cell,
  );
  const index =
    currentIndex >= 0 ? currentIndex + step : Math.max(nextIndex, 0) + Math.min(step, 0);
  moveToSlot(slots.at(index % slots.length));
}
