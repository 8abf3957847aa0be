// The job bar: start buttons, progress, and accepting or rejecting a preview.

import { getSelectedRegion } from "./cursor.js";
import { announce, getElement, setText, showToast, skipIfUnchanged } from "./dom.js";
import { sendAction, queueEdit } from "./client.js";
import { onRedraw, state } from "./state.js";

const VERDICT_LABELS = {
  solved: "✓ This grid can be filled",
  complete: "✓ The grid is full",
  impossible: "✕ No fill: see Check",
  searching: "Looking for a fill…",
  undecided: "No fill found, and none ruled out",
};

const showError = (error) => showToast(error.message);

const startJob = (type, region) => sendAction("job", { type, region }).catch(showError);
export const startFill = (region) => startJob("fill", region);
export const stopJob = () => sendAction("stop").catch(showError);

const BUTTON_HANDLERS = {
  fill: () => startFill(null),
  "fill-selection": () => startFill(getSelectedRegion()),
  improve: () => startJob("improve", getSelectedRegion()),
  stop: stopJob,
  accept: () => queueEdit("accept"),
  reject: () => queueEdit("reject"),
};
for (const [id, command] of Object.entries(BUTTON_HANDLERS)) {
  getElement(id).onclick = () => {
    getElement("grid-input").focus(); // the button is about to be hidden
    command();
  };
}

const announcePreview = skipIfUnchanged((summary) => {
  if (summary) announce(`${summary} Enter accepts, and Escape rejects.`);
});
const announceConflict = skipIfUnchanged((message) => message && announce(message));

// The server's message is [serial, text]. One that predates the page load is ignored.
let lastMessageSerial;
function showNewMessage(message) {
  if (lastMessageSerial !== undefined && message && message[0] !== lastMessageSerial)
    showToast(message[1]);
  lastMessageSerial = message?.[0] ?? null;
}

onRedraw(({ job, preview, message }) => {
  const { verdict } = state.analysis;
  getElement("job-idle").hidden = Boolean(job || preview);
  getElement("job-running").hidden = !job;
  getElement("job-preview").hidden = !preview;
  getElement("fill-selection").disabled = state.cursor.anchor === null;
  setText(getElement("job-progress"), job ?? "");
  setText(getElement("preview-summary"), preview?.summary ?? "");
  getElement("preview-summary").title = preview?.summary ?? "";
  setText(getElement("verdict"), VERDICT_LABELS[verdict?.status] ?? "");
  getElement("verdict").className =
    verdict?.status === "complete" ? "solved" : (verdict?.status ?? "");
  announcePreview(preview?.summary);
  announceConflict(verdict?.message);
  showNewMessage(message);
});
