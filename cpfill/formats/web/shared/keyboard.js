// Keyboard input for the grid: the keys that move the cursor, and typed characters.

import { getCurrentSlot, getNeighbor, moveToAdjacentSlot, moveToCell } from "./cursor.js";
import { getElement } from "./dom.js";
import { state } from "./state.js";

const createArrowHandler = (rowOffset, columnOffset) => (event) => {
  const columnSign = state.view.puzzle.isRightToLeft ? -1 : 1;
  const cell = getNeighbor(rowOffset, columnOffset * columnSign);
  moveToCell(cell ?? state.cursor.cell, { select: event.shiftKey });
};

export const NAVIGATION_KEY_HANDLERS = {
  ArrowUp: createArrowHandler(-1, 0),
  ArrowDown: createArrowHandler(1, 0),
  ArrowLeft: createArrowHandler(0, -1),
  ArrowRight: createArrowHandler(0, 1),
  Home: () => moveToCell(getCurrentSlot()?.cells[0] ?? state.cursor.cell),
  End: () => moveToCell(getCurrentSlot()?.cells.at(-1) ?? state.cursor.cell),
  Tab: (event) => moveToAdjacentSlot(event.shiftKey ? -1 : 1),
};

/**
 * Call `handler(character, isAlone)` for each character entered in the grid. Input events cover
 * dead keys, pasting and virtual keyboards.
 */
export function onTypedCharacter(handler) {
  const input = getElement("grid-input");
  const handleInput = (event) => {
    if (event.isComposing) return;
    const characters = input.value.normalize().match(/\P{M}\p{M}*/gu) ?? [];
    input.value = "";
    for (const character of characters) handler(character, characters.length === 1);
  };
  input.addEventListener("input", handleInput);
  input.addEventListener("compositionend", handleInput);
}
