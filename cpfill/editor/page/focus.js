// Keeps typing out of the wrong field. A reload restores the cursor and the focus, and a puzzle
// that another tab opens takes the focus away.

import { getElement } from "./dom.js";
import { onRedraw, redraw, state } from "./state.js";

const STORAGE_KEY = "cpfill-focus";

let drawnDocument;

function restoreFocus({ document: id, puzzle }) {
  const stored = JSON.parse(sessionStorage.getItem(STORAGE_KEY));
  if (!stored) return getElement("grid-input").focus();
  if (stored.document !== id || stored.cursor.cell >= puzzle.cells.length) return;
  Object.assign(state.cursor, stored.cursor, { anchor: null });
  redraw();
  const field = stored.fieldId && getElement(stored.fieldId);
  if (!field) return;
  field.focus();
  if (stored.selection[0] !== null) field.setSelectionRange(...stored.selection);
}

addEventListener("pagehide", () => {
  if (!state.view?.puzzle) return;
  const { id, selectionStart, selectionEnd } = document.activeElement;
  const selection = [selectionStart ?? null, selectionEnd];
  sessionStorage.setItem(
    STORAGE_KEY,
    JSON.stringify({ document: state.view.document, cursor: state.cursor, fieldId: id, selection }),
  );
});

onRedraw((view) => {
  if (view.document === drawnDocument) return;
  const isFirstView = drawnDocument === undefined;
  drawnDocument = view.document;
  if (isFirstView) {
    if (view.puzzle) restoreFocus(view);
    return;
  }
  getElement("prompt").close("");
  if (getElement("main").contains(document.activeElement)) document.activeElement.blur();
});
