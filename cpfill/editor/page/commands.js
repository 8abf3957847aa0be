// Keyboard, pointer and toolbar handlers for the grid. Each sends an edit or moves the cursor.

import { focusClue } from "./clues.js";
import {
  advanceCursor,
  getCurrentSlot,
  moveToCell,
  getSelectedRegion,
  getSelectedCells,
  toggleDirection,
} from "./cursor.js";
import {
  announce,
  showPrompt,
  getElement,
  formatCount,
  showToast,
  skipIfUnchanged,
} from "./dom.js";
import { NAVIGATION_KEY_HANDLERS, onTypedCharacter } from "./keyboard.js";
import { startFill, stopJob } from "./jobs.js";
import { queueEdit } from "./client.js";
import { BLOCK, OPEN, getDisplayedCells, onRedraw, state } from "./state.js";
import { focusWords } from "./words.js";

const { cursor } = state;
const gridInput = getElement("grid-input");
const getCursorContent = () => getDisplayedCells()[cursor.cell];

const getTargetCells = () => (getSelectedRegion() ? getSelectedCells() : [cursor.cell]);

/** For each toggle tool, a function that returns its state at the cursor. */
const toolStates = {
  block: () => getCursorContent() === BLOCK,
  circle: () => state.view.puzzle.circles.includes(cursor.cell),
  shade: () => state.view.puzzle.shaded.includes(cursor.cell),
  lockCells: () => state.view.puzzle.lockedCells.includes(cursor.cell),
  barRight: () => state.view.puzzle.barsRight.includes(cursor.cell),
  barBelow: () => state.view.puzzle.barsBelow.includes(cursor.cell),
  lock: () => Boolean(getCurrentSlot()?.locked),
};

const tools = {
  block() {
    queueEdit("block", { cell: cursor.cell, on: !toolStates.block() });
  },
  circle: () => queueEdit("circle", { cells: getTargetCells(), on: !toolStates.circle() }),
  shade: () => queueEdit("shade", { cells: getTargetCells(), on: !toolStates.shade() }),
  lockCells() {
    const cells = getTargetCells();
    const contents = getDisplayedCells();
    const letterCells = cells.filter((cell) => ![BLOCK, OPEN].includes(contents[cell]));
    const on = !letterCells.every((cell) => state.view.puzzle.lockedCells.includes(cell));
    if (letterCells.length) queueEdit("lockCells", { cells, on });
    else showToast("Only a cell with a letter can be locked.");
  },
  barRight: () =>
    queueEdit("bar", { cell: cursor.cell, name: "right", on: !toolStates.barRight() }),
  barBelow: () =>
    queueEdit("bar", { cell: cursor.cell, name: "below", on: !toolStates.barBelow() }),
  lock() {
    if (getCurrentSlot())
      queueEdit("lock", { slot: getCurrentSlot().cells, on: !toolStates.lock() });
    else showToast("Put the cursor in an entry to lock it.");
  },
  clear: () =>
    queueEdit("clear", {
      cells: getSelectedRegion() ? getSelectedCells() : (getCurrentSlot()?.cells ?? []),
    }),
  async rebus() {
    const { choice, value } = await showPrompt({
      heading: "Rebus",
      text: "Several letters, or a symbol, for this one cell.",
      choices: { enter: "Enter" },
      value: [BLOCK, OPEN].includes(getCursorContent()) ? "" : getCursorContent(),
    });
    if (choice) writeLetter(value);
  },
};

function writeLetter(text) {
  queueEdit("letter", { cell: cursor.cell, text });
  advanceCursor(1);
}

function eraseAtCursor() {
  if (getSelectedRegion()) tools.clear();
  else if (toolStates.block()) tools.block();
  else queueEdit("letter", { cell: cursor.cell, text: "" });
}

function handleBackspace() {
  if (getCursorContent() === OPEN && !getSelectedRegion()) advanceCursor(-1);
  eraseAtCursor();
}

function handleEscape() {
  if (state.view.job) stopJob();
  else if (state.view.preview) queueEdit("reject");
  else if (getSelectedRegion()) moveToCell(cursor.cell);
  else focusWords();
}

const KEY_HANDLERS = {
  ...NAVIGATION_KEY_HANDLERS,
  Backspace: handleBackspace,
  Delete: eraseAtCursor,
  Insert: tools.rebus,
  Enter: () => (state.view.preview ? queueEdit("accept") : focusClue()),
  Escape: handleEscape,
};

const CONTROL_KEY_HANDLERS = {
  Enter: () => startFill(getSelectedRegion()),
  a() {
    moveToCell(state.view.puzzle.cells.length - 1);
    moveToCell(0, { select: true });
  },
};

const CHARACTER_HANDLERS = {
  " ": toggleDirection,
  "."() {
    tools.block();
    advanceCursor(1);
  },
  "*": tools.circle,
  "|": tools.barRight,
  _: tools.barBelow,
  "[": tools.rebus,
  "!": tools.lock,
  "@": tools.lockCells,
  "%": tools.shade,
  "/": () => getElement("filter-pattern").focus(),
  "=": () => getElement("symmetry").focus(),
  "?": () => getElement("keys").showModal(),
};

gridInput.onkeydown = (event) => {
  const command = (event.ctrlKey || event.metaKey ? CONTROL_KEY_HANDLERS : KEY_HANDLERS)[event.key];
  if (!command || event.altKey || event.isComposing) return;
  event.preventDefault();
  command(event);
};

onTypedCharacter((character, isAlone) => {
  if (/^[\p{L}\p{N}]/u.test(character)) writeLetter(character);
  else if (isAlone) CHARACTER_HANDLERS[character]?.();
});

function getCellAtPointer({ clientX, clientY }) {
  const cell = document.elementFromPoint(clientX, clientY)?.dataset.cell;
  return cell === undefined ? null : Number(cell);
}

const grid = getElement("grid");
grid.onmousedown = (event) => event.preventDefault(); // keep the focus in `gridInput`
grid.onclick = () => gridInput.focus();
grid.onpointerdown = (event) => {
  const cell = getCellAtPointer(event);
  if (cell === null || event.button) return;
  if (cell === cursor.cell && !getSelectedRegion() && document.activeElement === gridInput)
    toggleDirection();
  else moveToCell(cell, { select: event.shiftKey });
  grid.setPointerCapture(event.pointerId);
};
grid.onpointermove = (event) => {
  const cell = grid.hasPointerCapture(event.pointerId) ? getCellAtPointer(event) : null;
  if (cell !== null && cell !== cursor.cell) moveToCell(cell, { select: true });
};

const toolButtons = [...getElement("tools").querySelectorAll("button")];
for (const button of toolButtons) {
  button.onclick = () => {
    gridInput.focus();
    tools[button.dataset.command]();
  };
}
getElement("symmetry").onchange = (event) => queueEdit("symmetry", { name: event.target.value });
getElement("tools").onkeydown = ({ key }) => {
  if (key === "Escape") gridInput.focus();
};

const announceSlot = skipIfUnchanged((name, length) => {
  if (name && document.activeElement === gridInput)
    announce(`${name}, ${formatCount(length, "cell")}`);
});

onRedraw(({ puzzle }) => {
  if (!puzzle) return;
  for (const button of toolButtons)
    button.ariaPressed = toolStates[button.dataset.command]?.() ?? null;
  if (!state.pendingEdits.length) getElement("symmetry").value = puzzle.symmetry;
  announceSlot(getCurrentSlot()?.name, getCurrentSlot()?.cells.length);
});
