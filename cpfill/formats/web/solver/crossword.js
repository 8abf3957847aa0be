// Solving a crossword or a fill-in, by typing.

import { drawGrid } from "./cells.js";
import { advanceCursor, getCurrentSlot, moveToAdjacentSlot } from "./cursor.js";
import { moveToCell, moveToSlot, toggleDirection } from "./cursor.js";
import { createElement, getElement, skipIfUnchanged } from "./dom.js";
import { NAVIGATION_KEY_HANDLERS, onTypedCharacter } from "./keyboard.js";
import { appendSection, createTextNodes } from "./lists.js";
import { allCells, commitProgress, escapeCellText } from "./puzzle.js";
import { progress, puzzle, revealCell, setCellValue } from "./puzzle.js";
import { BLOCK, OPEN, state } from "./state.js";

const language = document.documentElement.lang;
// Ignores case and Hebrew final forms, but not accents.
const letterCollator = new Intl.Collator(language, { sensitivity: "accent" });
const clueButtons = []; // {slot, clue, button}

const getLetter = (cell) =>
  (puzzle.givens.includes(cell) ? puzzle.answer[cell] : progress.values[cell]) ?? "";
const isLetterCorrect = (cell) => !letterCollator.compare(getLetter(cell), puzzle.answer[cell] ?? "");
const getEntryCells = () => getCurrentSlot()?.cells ?? [state.cursor.cell];
const isBlock = (cell) =>
  puzzle.diagramless ? puzzle.voids.includes(cell) : puzzle.answer[cell] === null;

function enterText(text) {
  if (isBlock(state.cursor.cell)) return;
  setCellValue(state.cursor.cell, text.replaceAll("ß", "ẞ").toLocaleUpperCase(language));
  if (text) advanceCursor(1);
  commitProgress();
}

function enterRebus() {
  const text = prompt("Rebus", getLetter(state.cursor.cell));
  if (text !== null) enterText(text.trim().normalize());
}

function createClueButton(clue) {
  const slot = puzzle.slots.find(({ cells }) => cells.join() === clue.cells.join());
  const onclick = () => {
    if (slot) moveToSlot(slot);
    getElement("grid-input").focus();
  };
  const text = createElement("bdi", {}, ...createTextNodes(clue.runs));
  const label = createElement("b", {}, clue.label);
  const button = createElement("button", { className: "borderless", onclick }, label, " ", text);
  if (slot) clueButtons.push({ slot, clue, button });
  return button;
}

const drawCurrentClue = skipIfUnchanged((slotIndex) => {
  const slot = puzzle.slots[slotIndex];
  const clue = clueButtons.find((item) => item.slot === slot)?.clue;
  if (!slot) return getElement("current-clue").replaceChildren();
  const name = `${clue?.label ?? ""} ${puzzle.text[slot.direction]}`;
  const length = puzzle.text.letters.replace("{}", slot.cells.length);
  const lengthNode = createElement("bdi", { className: clue ? "visually-hidden" : "" }, length);
  const text = createElement("bdi", {}, ...createTextNodes(clue?.runs ?? []));
  const label = createElement("bdi", {}, createElement("b", {}, name));
  getElement("current-clue").replaceChildren(label, " ", text, " ", lengthNode);
});

export const crosswordMode = {
  hint:
    "Type letters, and move with the arrows. Tab goes to the next word, and Space changes " +
    "direction. Escape leaves the grid.",

  keyHandlers: {
    ...NAVIGATION_KEY_HANDLERS,
    Enter: () => moveToAdjacentSlot(1),
    Escape: () => getElement("check").focus(),
    Insert: enterRebus,
    Delete: () => enterText(""),
    Backspace() {
      const { cell } = state.cursor;
      const isFixed = puzzle.givens.includes(cell) || progress.revealed.includes(cell);
      if (isFixed || !getLetter(cell)) advanceCursor(-1);
      enterText("");
    },
  },

  start() {
    if (puzzle.diagramless) Object.assign(puzzle, { slots: [], barsRight: [], barsBelow: [] });
    puzzle.cells = allCells.map((cell) => (isBlock(cell) ? BLOCK : OPEN));
    for (const { heading, items } of puzzle.sections) {
      const areClues = items[0].cells;
      const createItem = (item) =>
        areClues ? [createClueButton(item)] : createTextNodes(item.runs);
      appendSection(heading, areClues ? "" : "words", items.map(createItem));
    }
    onTypedCharacter((character, isAlone) => {
      if (/^[\p{L}\p{N}]/u.test(character) || puzzle.answer.includes(character))
        enterText(character);
      else if (character === " " && isAlone) toggleDirection();
    });
    getElement("rebus").hidden = !puzzle.answer.some((text) => /.\P{M}|\p{S}/u.test(text ?? ""));
    getElement("rebus").onclick = () => {
      enterRebus();
      getElement("grid-input").focus();
    };
    const [firstSlot = { cells: [0], direction: "across" }] = puzzle.slots;
    Object.assign(state.cursor, { cell: firstSlot.cells[0], direction: firstSlot.direction });
  },

  activateCell(cell) {
    if (isBlock(cell)) return;
    const hasFocus = document.activeElement === getElement("grid-input");
    if (cell === state.cursor.cell && hasFocus) toggleDirection();
    else moveToCell(cell);
  },

  listMistakes: (cells = getEntryCells()) =>
    cells.filter((cell) => getLetter(cell) && !isLetterCorrect(cell)),
  isComplete: () => allCells.every((cell) => puzzle.answer[cell] === null || getLetter(cell)),

  revealWord() {
    for (const cell of getEntryCells()) revealCell(cell, puzzle.answer[cell] ?? "");
  },

  draw(cellsByClass) {
    const slot = getCurrentSlot();
    const getContent = (cell) => (isBlock(cell) ? BLOCK : escapeCellText(getLetter(cell)) || OPEN);
    drawGrid(allCells.map(getContent), { ...cellsByClass, "in-slot": slot?.cells });
    drawCurrentClue(puzzle.slots.indexOf(slot));
    for (const item of clueButtons) {
      item.button.setAttribute("aria-current", item.slot === slot);
      item.button.classList.toggle("filled", item.slot.cells.every(getLetter));
    }
  },
};
