// HTTP client. URLs are relative, so each includes the token from the page's URL.
//
// An edit stays in `state.pendingEdits` and in localStorage until the server acknowledges it. The
// server deduplicates edits by serial number, so resending is idempotent, and the next page load
// sends the edits that remain after a tab was closed or the server was killed. They are sent before
// their puzzle is rendered, so the page never shows it as saved while an edit is undelivered.

import { showToast } from "./dom.js";
import { redraw, state } from "./state.js";

const RETRY_MILLISECONDS = 1000;
const STALL_MILLISECONDS = 2000; // without a reply, after which edits are shown as undelivered
const MAX_BATCH_SIZE = 50; // keeps a request under the server's size limit
const STORAGE_PREFIX = "cpfill-outbox:";

export const tabId = crypto.randomUUID();
let serial = 0;
let flushPromise = null;

/** An error response. `confirmationType` is set if the user can confirm and retry. */
export class RequestError extends Error {
  constructor({ message, confirmationType }) {
    super(message);
    this.confirmationType = confirmationType;
  }
}

const waitBeforeRetry = () => new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));

export async function sendRequest(action, body, options = {}) {
  const postOptions = body && { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(`api/${action}`, { ...postOptions, ...options });
  if (response.ok) return response;
  if (response.status === 403) throw new Error("The editor at this address has stopped.");
  throw new RequestError(await response.json());
}

async function updateView(view) {
  if (view.serial < (state.view?.serial ?? 0)) view = state.view;
  if (view.document !== state.view?.document) {
    orphanPendingEdits(view.document);
    view = await sendOrphanedEdits(view);
  }
  if (view.serial >= (state.view?.serial ?? 0)) state.view = view;
  state.connected = true;
  redraw();
}

/** Send a request after all pending edits, and render the resulting view. */
export async function sendAction(action, body = {}) {
  const { document } = state.view;
  await waitForPendingEdits();
  await updateView(await (await sendRequest(action, { document, ...body })).json());
}

/** Call `onMessage` with each line of a streamed JSON Lines response. */
export async function streamJsonLines(action, body, signal, onMessage) {
  const response = await sendRequest(action, body, { signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let buffer = "";
  for (let chunk; !(chunk = await reader.read()).done && !signal.aborted;) {
    const lines = (buffer + chunk.value).split("\n");
    buffer = lines.pop();
    for (const line of lines) onMessage(JSON.parse(line));
    redraw();
  }
}

export function queueEdit(type, fields = {}) {
  const edit = { type, serial: ++serial, document: state.view.document, ...fields };
  setPendingEdits([...state.pendingEdits, edit]);
  flushPromise ??= flushEdits().finally(() => (flushPromise = null));
  redraw();
}

export const waitForPendingEdits = () => flushPromise;

/** Store `edits` under a key that is a tab ID, optionally followed by a space and a suffix. */
function storeEdits(key, edits) {
  try {
    if (edits.length) localStorage.setItem(STORAGE_PREFIX + key, JSON.stringify(edits));
    else localStorage.removeItem(STORAGE_PREFIX + key);
  } catch {
    // localStorage is disabled or full. Pending edits are still sent, also on pagehide.
  }
}

function setPendingEdits(edits) {
  state.pendingEdits = edits;
  storeEdits(tabId, edits);
}

/** Store the pending edits of a puzzle that another tab has closed, until it is opened again. */
function orphanPendingEdits(openDocument) {
  const edits = state.pendingEdits.filter((edit) => edit.document !== openDocument);
  if (!edits.length) return;
  storeEdits(`${tabId} ${edits[0].serial}`, edits);
  setPendingEdits(state.pendingEdits.filter((edit) => edit.document === openDocument));
}

function setStalled(stalled) {
  state.stalled = stalled;
  redraw();
}

async function sendEdits(tab, edits) {
  try {
    return await (await sendRequest("edits", { tab, edits })).json();
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    showToast(error.message); // the server would reject the same batch again
    return { notices: [] };
  }
}

async function flushEdits() {
  while (state.pendingEdits.length) {
    const edits = state.pendingEdits.slice(0, MAX_BATCH_SIZE);
    const stallTimer = setTimeout(setStalled, STALL_MILLISECONDS, true);
    try {
      const { notices, view = state.view } = await sendEdits(tabId, edits);
      orphanPendingEdits(view.document);
      setPendingEdits(state.pendingEdits.filter((edit) => !edits.includes(edit)));
      state.stalled = false;
      if (notices.length) showToast(notices.join(" "));
      await updateView(view);
    } catch {
      setStalled(true);
      await waitBeforeRetry();
    } finally {
      clearTimeout(stallTimer);
    }
  }
}

/** Send the edits in localStorage that are for the document of `view`. Return the newest view. */
async function sendOrphanedEdits(view) {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(STORAGE_PREFIX));
  for (const key of keys.sort(new Intl.Collator("en", { numeric: true }).compare)) {
    const text = localStorage.getItem(key);
    const edits = JSON.parse(text);
    if (key === STORAGE_PREFIX + tabId || edits?.[0].document !== view.document) continue;
    const [ownerTabId] = key.slice(STORAGE_PREFIX.length).split(" ");
    while (edits.length)
      view = (await sendEdits(ownerTabId, edits.splice(0, MAX_BATCH_SIZE))).view ?? view;
    if (localStorage.getItem(key) === text) localStorage.removeItem(key);
  }
  return view;
}

const waitUntilVisible = () =>
  document.hidden &&
  new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));

/** Long-poll the view. Hidden tabs pause, because browsers allow six connections per host. */
export async function pollView() {
  for (;;) {
    try {
      const knownSerial = state.connected ? (state.view?.serial ?? -1) : -1;
      await updateView(await (await sendRequest(`view?after=${knownSerial}`)).json());
    } catch (error) {
      console.warn(error);
      state.connected = false;
      redraw();
      await waitBeforeRetry();
    }
    await waitUntilVisible();
  }
}

addEventListener("pagehide", () => {
  if (!state.pendingEdits.length) return;
  // If this request fails, the edits are still in localStorage.
  const batch = { tab: tabId, edits: state.pendingEdits };
  sendRequest("edits", batch, { keepalive: true }).catch(console.warn);
});
