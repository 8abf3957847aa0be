// The editable clue lists and heading fields. Every keystroke is sent as an edit.

import { getCurrentSlot, moveToSlot, moveToAdjacentSlot } from "./cursor.js";
import {
  getElement,
  createElement,
  setText,
  createSpan,
  formatCount,
  ignoreDoubleClick,
  skipIfUnchanged,
} from "./dom.js";
import { renderMarkup, toggleItalics } from "./markup.js";
import { queueEdit } from "./client.js";
import { onRedraw, state } from "./state.js";

const MAX_TEXT_LENGTH = 2000;

let rows = new Map(); // keyed by the slot's cells, so that renumbering keeps a row

const getSlotKey = (slot) => String(slot?.cells);

function createClueRow(slot) {
  const key = getSlotKey(slot);
  const input = createElement("textarea", {
    id: `clue-${key}`,
    rows: 1,
    maxLength: MAX_TEXT_LENGTH,
    placeholder: "Write a clue",
  });
  const enumeration = createElement("input", {
    id: `enumeration-${key}`,
    className: "enumeration",
    title: "Word lengths, such as 3,5",
    placeholder: `(${slot.cells.length})`,
    maxLength: MAX_TEXT_LENGTH,
  });
  const [number, answer] = [createSpan("number", ""), createSpan("answer", "")];
  const formatted = createElement("p", { className: "formatted", ariaHidden: true });
  const item = createElement("li", {}, number, answer, enumeration, input, formatted);
  input.oninput = () => queueEdit("clue", { slot: slot.cells, text: input.value });
  enumeration.oninput = enumeration.onchange = ({ type }) =>
    queueEdit("enumeration", {
      slot: slot.cells,
      text: enumeration.value,
      is_partial: type === "input",
    });
  input.onfocus = enumeration.onfocus = () =>
    getSlotKey(getCurrentSlot()) === key || moveToSlot(slot);
  item.onclick = ({ target }) => target === enumeration || input.focus();
  item.onkeydown = (event) => {
    if (event.key === "Escape") getElement("grid-input").focus();
    if (event.key === "i" && (event.ctrlKey || event.metaKey) && event.target === input) {
      event.preventDefault();
      toggleItalics(input);
      input.oninput();
    }
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    moveToAdjacentSlot(event.shiftKey ? -1 : 1);
    focusClue();
  };
  const drawMarkup = skipIfUnchanged((tokens) => formatted.replaceChildren(renderMarkup(tokens)));
  return { item, number, answer, enumeration, input, drawMarkup, direction: slot.direction };
}

/** Add and remove rows without moving existing ones, so that the focused row keeps the focus. */
function reconcileRows(slots) {
  const previousRows = rows;
  rows = new Map(
    slots.map((slot) => [
      getSlotKey(slot),
      previousRows.get(getSlotKey(slot)) ?? createClueRow(slot),
    ]),
  );
  for (const [key, { item }] of previousRows) if (!rows.has(key)) item.remove();
  const rowCounts = { across: 0, down: 0 };
  for (const { item, direction } of rows.values()) {
    const list = getElement(direction);
    if (!item.isConnected) list.insertBefore(item, list.children[rowCounts[direction]] ?? null);
    rowCounts[direction] += 1;
  }
}

/** Set `input` to the server's `text`, unless edits are pending. */
function syncInput(input, text) {
  if (!state.pendingEdits.length && input.value !== text) input.value = text;
}

const scrollToRow = skipIfUnchanged((key) => {
  const item = rows.get(key)?.item;
  if (!item) return;
  const list = item.parentElement;
  const minScrollTop = item.offsetTop + item.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(Math.max(list.scrollTop, minScrollTop), item.offsetTop);
});

export const focusClue = () => rows.get(getSlotKey(getCurrentSlot()))?.input.focus();

const headingInputs = [...getElement("headings").children];
for (const input of headingInputs) {
  input.maxLength = MAX_TEXT_LENGTH;
  input.oninput = () => queueEdit("heading", { name: input.name, text: input.value });
}

function createDetachedItem([answer, text]) {
  const onclick = ignoreDoubleClick(() => queueEdit("discardClue", { text }));
  return createElement(
    "li",
    {},
    createElement("p", {}, createSpan("answer", answer), ` ${text}`),
    createElement("button", { onclick, ariaLabel: `Discard the clue of ${answer}` }, "✕"),
  );
}

const drawDetachedClues = skipIfUnchanged((clues) => {
  const details = getElement("detached");
  details.hidden = !clues.length;
  details.firstElementChild.textContent = `${formatCount(clues.length, "detached clue")}, not in the file`;
  details.lastElementChild.replaceChildren(...clues.map(createDetachedItem));
});

/** Return the answer of `slot`, followed by the name and answer of each linked slot. */
function formatAnswer(slot, slots) {
  const formatText = ({ text }) => text.replaceAll("-", "·");
  const links = slot.continued
    .map((cells) => slots.find((other) => getSlotKey(other) === String(cells)))
    .filter(Boolean)
    .map((other) => ` + ${other.name} ${formatText(other)}`);
  return formatText(slot) + links.join("");
}

let drawnPuzzle; // the puzzle that was last rendered

onRedraw(({ puzzle }) => {
  if (!puzzle) return;
  if (puzzle !== drawnPuzzle) reconcileRows(puzzle.slots);
  const current = getCurrentSlot();
  for (const slot of puzzle.slots) {
    const { item, number, answer, enumeration, input, drawMarkup } = rows.get(getSlotKey(slot));
    item.classList.toggle("current", slot === current);
    syncInput(input, slot.markup);
    // A partly typed enumeration is invalid, so the server does not have it.
    if (enumeration !== document.activeElement)
      syncInput(enumeration, slot.enumeration && `(${slot.enumeration})`);
    const tabIndex = slot === (current ?? puzzle.slots[0]) ? 0 : -1; // one row is in the tab order
    if (input.tabIndex !== tabIndex) input.tabIndex = enumeration.tabIndex = tabIndex;
    if (puzzle === drawnPuzzle) continue;
    setText(number, slot.label);
    setText(answer, formatAnswer(slot, puzzle.slots));
    drawMarkup(slot.tokens ?? []);
    input.ariaLabel = `Clue for ${slot.name}, ${slot.text}`;
    enumeration.ariaLabel = `Enumeration of ${slot.name}`;
  }
  drawDetachedClues(puzzle.detachedClues);
  for (const input of headingInputs) syncInput(input, puzzle[input.name]);
  const cluedCount = puzzle.slots.filter((slot) => slot.clue).length;
  setText(getElement("clues-count"), `${cluedCount} of ${puzzle.slots.length} written`);
  scrollToRow(getSlotKey(current));
  drawnPuzzle = puzzle;
});
