// Updates `state.analysis`. Each edit or change of slot aborts the previous request, which cancels
// the server's search, and starts a new one.

import { getCurrentSlot } from "./cursor.js";
import { showToast, skipIfUnchanged } from "./dom.js";
import { RequestError, streamJsonLines, tabId } from "./client.js";
import { onRedraw, redraw, state } from "./state.js";

const WORDS_PER_PAGE = 50;

const { analysis } = state;
let pageCount = 1;
let abortController;

function applyUpdate({ proof, ...fields }) {
  Object.assign(analysis, fields);
  if (fields.words) analysis.stale = false;
  if (proof) Object.assign(analysis.words.proofs, proof);
}

const resetPageCount = skipIfUnchanged(() => (pageCount = 1));
const resetVerdict = skipIfUnchanged(() => (analysis.verdict = null));

const refreshAnalysis = skipIfUnchanged((revision, slot, limit, filter, enabled) => {
  abortController?.abort();
  analysis.stale = true;
  if (!enabled) return;
  abortController = new AbortController();
  streamJsonLines(
    "analysis",
    { tab: tabId, slot, limit, ...filter },
    abortController.signal,
    applyUpdate,
  ).catch((error) => {
    if (error instanceof RequestError) showToast(error.message);
  });
});

export function showMoreWords() {
  pageCount += 1;
  redraw();
}

onRedraw(({ puzzle, revision }) => {
  if (!puzzle) return;
  const slot = getCurrentSlot()?.cells ?? [];
  resetPageCount(slot);
  resetVerdict(puzzle.cells, puzzle.barsRight, puzzle.barsBelow, puzzle.banned);
  const enabled = state.connected && !document.hidden;
  refreshAnalysis(revision, slot, pageCount * WORDS_PER_PAGE, state.wordFilter, enabled);
});

document.addEventListener("visibilitychange", redraw);
