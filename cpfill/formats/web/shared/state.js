// Shared client state. Modules mutate it and call `redraw`, which runs every redraw callback.

export const BLOCK = "#";
export const OPEN = "-";

export const state = {
  view: null, // the server's latest view of the puzzle, its file and the job
  pendingEdits: [], // not yet acknowledged by the server, oldest first
  connected: true,
  stalled: false, // the server is slow to acknowledge the pending edits
  cursor: { cell: 0, direction: "across", anchor: null }, // a selection runs from anchor to cell
  highlightedCells: [], // set by the check panel
  wordFilter: { pattern: "", min_score: null },
  analysis: { words: null, stale: true, letters: {}, report: null, verdict: null },
};

const redrawCallbacks = [];

export const onRedraw = (callback) => redrawCallbacks.push(callback);

export function redraw() {
  if (state.view) for (const callback of redrawCallbacks) callback(state.view);
}

/** Return the cells with pending edits applied optimistically, so that typing never blocks. */
export function getDisplayedCells() {
  const cells = [...state.view.puzzle.cells];
  for (const edit of state.pendingEdits) {
    if (edit.type === "letter") cells[edit.cell] = edit.text.toUpperCase() || OPEN;
    if (edit.type === "block") cells[edit.cell] = edit.on ? BLOCK : OPEN;
  }
  return cells;
}
