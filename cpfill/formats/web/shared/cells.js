// Renders the grid's cells, each with an ARIA label, and positions the input at the cursor.

import { getColumn, getRow } from "./cursor.js";
import { getElement, createElement, skipIfUnchanged } from "./dom.js";
import { BLOCK, OPEN, state } from "./state.js";

let cellRenderers = []; // indexed by cell

const buildGrid = skipIfUnchanged((height, width) => {
  cellRenderers = [];
  const rows = Array.from({ length: height }, () => createElement("div", { role: "row" }));
  for (let cell = 0; cell < height * width; cell++) {
    const cellElement = createElement("div", { role: "gridcell", id: `cell-${cell}` });
    cellElement.dataset.cell = cell;
    rows[Math.floor(cell / width)].append(cellElement);
    cellRenderers.push(skipIfUnchanged((...appearance) => drawCell(cellElement, ...appearance)));
  }
  getElement("grid").replaceChildren(...rows);
  getElement("grid-frame").style.setProperty("--rows", height);
  getElement("grid-frame").style.setProperty("--columns", width);
});

function drawCell(cellElement, text, label, classes, description) {
  cellElement.textContent = text;
  cellElement.className = ["cell", ...classes].join(" ");
  cellElement.ariaLabel = description;
  cellElement.ariaSelected = classes.includes("selected") || classes.includes("cursor");
  cellElement.style.setProperty("--letter-count", [...text].length || 1);
  if (label) cellElement.dataset.label = label;
  else delete cellElement.dataset.label;
}

const ARIA_DESCRIPTIONS = {
  circle: "circled",
  shaded: "shaded",
  "bar-right": "bar on the right",
  "bar-below": "bar below",
  locked: "locked",
  conflict: "in conflict",
  proposed: "proposed",
  given: "given",
  incorrect: "incorrect",
  "blacked-out": "blacked out",
};

function describeCell(cell, content, classes, note) {
  const parts = [{ [BLOCK]: "block", [OPEN]: "empty" }[content] ?? content];
  parts.push(`row ${getRow(cell) + 1}`, `column ${getColumn(cell) + 1}`);
  parts.push(...classes.map((name) => ARIA_DESCRIPTIONS[name]), note);
  return parts.filter(Boolean).join(", ");
}

/**
 * Draw the puzzle of `state.view` with `contents` in its cells. `cellsByClass` maps CSS classes to
 * lists of cells, and `notes` holds extra ARIA text by cell.
 */
export function drawGrid(contents, cellsByClass, notes = []) {
  const { puzzle } = state.view;
  const { cell: cursorCell } = state.cursor;
  buildGrid(puzzle.height, puzzle.width);
  const classSets = Object.entries({
    circle: puzzle.circles,
    void: puzzle.voids,
    "bar-right": puzzle.barsRight,
    "bar-below": puzzle.barsBelow,
    cursor: [cursorCell],
    ...cellsByClass,
  }).map(([name, cells]) => [name, new Set(cells)]);

  cellRenderers.forEach((draw, cell) => {
    const content = contents[cell];
    const classes = classSets.filter(([, cells]) => cells.has(cell)).map(([name]) => name);
    if (content === BLOCK) classes.push("block");
    const text = content === BLOCK || content === OPEN ? "" : content;
    draw(text, puzzle.labels[cell], classes, describeCell(cell, content, classes, notes[cell]));
  });

  const input = getElement("grid-input");
  input.style.setProperty("--row", getRow(cursorCell));
  input.style.setProperty("--column", getColumn(cursorCell));
  input.setAttribute("aria-activedescendant", `cell-${cursorCell}`);
}
