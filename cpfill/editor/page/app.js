// Undo and redo buttons, global shortcuts, and the cursor's reset when another puzzle opens.

import { getElement, skipIfUnchanged } from "./dom.js";
import { saveFile } from "./files.js";
import { queueEdit } from "./client.js";
import { BLOCK, onRedraw, state } from "./state.js";

const SHORTCUTS = {
  z: (event) => queueEdit(event.shiftKey ? "redo" : "undo"),
  y: () => queueEdit("redo"),
  s: saveFile,
};

addEventListener("keydown", (event) => {
  const command =
    (event.ctrlKey || event.metaKey) && !event.altKey && SHORTCUTS[event.key.toLowerCase()];
  if (!command || !state.view?.puzzle || !state.connected || document.querySelector("dialog[open]"))
    return;
  event.preventDefault();
  command(event);
});

getElement("undo").onclick = () => queueEdit("undo");
getElement("redo").onclick = () => queueEdit("redo");
getElement("help").onclick = () => getElement("keys").showModal();

const resetEditorState = skipIfUnchanged(() => {
  const cell = state.view.puzzle.cells.findIndex((content) => content !== BLOCK);
  Object.assign(state.cursor, { cell: Math.max(cell, 0), direction: "across", anchor: null });
  Object.assign(state.analysis, { letters: {}, verdict: null });
});

onRedraw(({ puzzle, document: id, canUndo, canRedo }) => {
  getElement("main").hidden = !puzzle;
  getElement("main").inert = !state.connected;
  getElement("undo").disabled = !canUndo || !state.connected;
  getElement("redo").disabled = !canRedo || !state.connected;
  if (puzzle) resetEditorState(id, puzzle.height, puzzle.width);
});
