// The dialog that starts a puzzle: from theme words, a template, an empty size or a file.

import { getElement, createElement, setText, createSvgElement, skipIfUnchanged } from "./dom.js";
import { stopJob } from "./jobs.js";
import { sendAction, sendRequest } from "./client.js";
import { BLOCK, OPEN, onRedraw, state } from "./state.js";

const UNIT_SQUARE_PATH = "h1v1h-1z";

const dialog = getElement("start");
let templates;
let designRequested = false; // by this tab

export const showError = (error) => setText(getElement("start-error"), error.message);

export async function openDocument(source) {
  try {
    await sendAction("start", source);
    dialog.close();
    getElement("grid-input").focus();
  } catch (error) {
    showError(error);
  }
}

export function createThumbnail({ height, width, cells, barsRight, barsBelow, locked }) {
  const allCells = [...cells.keys()];
  const [getX, getY] = [(cell) => cell % width, (cell) => Math.floor(cell / width)];
  const createPath = (className, pathCells, shape) =>
    createSvgElement("path", {
      class: className,
      d: pathCells.map((cell) => `M${getX(cell)} ${getY(cell)}${shape}`).join(""),
    });
  const letters = allCells
    .filter((cell) => ![BLOCK, OPEN].includes(cells[cell]))
    .map((cell) =>
      createSvgElement("text", { x: getX(cell) + 0.5, y: getY(cell) + 0.75 }, cells[cell]),
    );
  return createSvgElement(
    "svg",
    { viewBox: `-.1 -.1 ${width + 0.2} ${height + 0.2}`, "aria-hidden": true },
    createPath("open", allCells, UNIT_SQUARE_PATH),
    createPath("theme", locked, UNIT_SQUARE_PATH),
    createPath(
      "blocks",
      allCells.filter((cell) => cells[cell] === BLOCK),
      UNIT_SQUARE_PATH,
    ),
    createPath("bars", barsRight, "m1 0v1"),
    createPath("bars", barsBelow, "m0 1h1"),
    ...letters,
  );
}

const createGridButton = (grid, source) =>
  createElement(
    "button",
    { type: "button", onclick: () => openDocument(source) },
    createThumbnail(grid),
    grid.caption,
  );

const formatSize = ({ height, width }) => `${height}×${width}`;

async function showTemplates() {
  const sizes = getElement("template-size");
  if (!templates) {
    templates = await (await sendRequest("templates")).json();
    const names = [...new Set(templates.map(formatSize))];
    sizes.append(
      ...names.map((name) => createElement("option", { selected: name === "15×15" }, name)),
    );
  }
  const matchingTemplates = templates.filter((template) => formatSize(template) === sizes.value);
  getElement("templates").replaceChildren(
    ...matchingTemplates.map((template) =>
      createGridButton(template, { source: "template", name: template.name }),
    ),
  );
}

function onSubmit(id, handler) {
  getElement(id).onsubmit = (event) => {
    event.preventDefault();
    setText(getElement("start-error"), "");
    handler(Object.fromEntries(new FormData(event.target)));
  };
}

onSubmit("start-theme", ({ words, size, style }) => {
  const lines = words
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  designRequested = true;
  sendAction("job", { type: "design", theme: lines, size: Number(size), style }).catch(showError);
});
onSubmit("start-empty", ({ height, width }) =>
  openDocument({ source: "empty", height: Number(height), width: Number(width) }),
);
onSubmit("start-file", ({ name }) => openDocument({ source: "file", name: name.trim() }));

getElement("start-sources").onchange = ({ target }) => {
  for (const { value } of getElement("start-sources").elements)
    getElement(`start-${value}`).hidden = value !== target.value;
  setText(getElement("start-error"), "");
  if (target.value === "template") showTemplates().catch(showError);
};
getElement("template-size").onchange = showTemplates;
getElement("start-theme").elements.style.onchange = ({ target }) => {
  target.form.elements.size.value = target.selectedOptions[0].dataset.size;
};
getElement("design-stop").onclick = stopJob;
getElement("new").onclick = () => dialog.showModal();
getElement("start-close").onclick = () => dialog.close();

const drawnDesigns = [];

/** Append new designs. Existing buttons are kept, so that a click in progress is not lost. */
function drawDesigns(designs) {
  const list = getElement("designs");
  if (drawnDesigns.some((name, index) => designs[index]?.name !== name)) {
    drawnDesigns.length = 0;
    list.replaceChildren();
  }
  for (const design of designs.slice(drawnDesigns.length)) {
    drawnDesigns.push(design.name);
    list.append(createGridButton(design, { source: "design", name: design.name }));
  }
}

const toggleDialog = skipIfUnchanged((isOpen) => (isOpen ? dialog.showModal() : dialog.close()));

onRedraw(({ puzzle, job, designs, message }) => {
  toggleDialog(!puzzle && state.connected);
  getElement("start-close").hidden = !puzzle;
  getElement("design-stop").hidden = !job;
  const outcome = designs.length ? "Choose a grid. Its theme entries are locked." : message?.[1];
  setText(
    getElement("design-progress"),
    job ?? (designRequested || designs.length ? outcome : null) ?? "",
  );
  drawDesigns(designs);
});
