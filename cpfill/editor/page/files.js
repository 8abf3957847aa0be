// Saving, downloading and file status banners. The server decides what requires confirmation.

import {
  showPrompt,
  getElement,
  createElement,
  setText,
  showToast,
  skipIfUnchanged,
} from "./dom.js";
import { sendAction, waitForPendingEdits, queueEdit, sendRequest } from "./client.js";
import { onRedraw, state } from "./state.js";

const SUFFIX_PATTERN = /\.[a-z]{2,4}$/i;
const DOWNLOAD_LABELS = {
  ipuz: ".ipuz",
  puz: ".puz",
  puzzle: "Puzzle PDF",
  answer: "Answer PDF",
  submission: "Submission PDF",
  html: "Web page",
};

// Heading and confirm button label, by confirmation type.
const CONFIRMATION_PROMPTS = {
  exists: ["Replace this file?", "Replace it"],
  changed: ["The file has changed on disk", "Replace it"],
  lossy: ["This format cannot hold everything", "Continue anyway"],
};

/** Retry `sendAttempt` after each confirmation. Return the choice that declined one, or null. */
async function retryWithConfirmation(sendAttempt, otherChoices = {}) {
  for (const confirmed = []; ;) {
    try {
      await sendAttempt(confirmed);
      return null;
    } catch (error) {
      if (!error.confirmationType) throw error;
      const [heading, yes] = CONFIRMATION_PROMPTS[error.confirmationType];
      const { choice } = await showPrompt({
        heading,
        text: error.message,
        choices: { ...otherChoices, yes },
      });
      if (choice !== "yes") return choice;
      confirmed.push(error.confirmationType);
    }
  }
}

const showError = (error) => showToast(error.message);

/** Save as `name`, or to the open file if it is null. Return whether another name is requested. */
function saveTo(name) {
  const sendAttempt = (confirmed) => sendAction("save", { name, confirmed });
  return retryWithConfirmation(sendAttempt, { rename: "Save under another name" });
}

async function saveAs() {
  const { name, writable } = state.view;
  let value = writable ? name : `${name?.replace(SUFFIX_PATTERN, "") ?? "puzzle"}.ipuz`;
  for (let choice, error; ;) {
    ({ choice, value } = await showPrompt({
      heading: "Save as",
      text: "A name in the directory where the editor was started. It is an .ipuz, unless you end it in .puz, .xd or .txt.",
      choices: { save: "Save" },
      value,
      error,
    }));
    error = "";
    try {
      if (!choice || !(await saveTo(SUFFIX_PATTERN.test(value) ? value : `${value}.ipuz`))) return;
    } catch ({ message }) {
      error = message;
    }
  }
}

export async function saveFile() {
  if (!state.view.writable || (await saveTo(null).catch(showError))) await saveAs();
}

/** Have the browser download the body of `response` as a file. */
export async function saveResponse(response, fileName) {
  const href = URL.createObjectURL(await response.blob());
  createElement("a", { href, download: fileName }).click();
}

async function downloadFile() {
  const { choice: format } = await showPrompt({ heading: "Download", choices: DOWNLOAD_LABELS });
  if (!format) return;
  await waitForPendingEdits();
  await retryWithConfirmation(async (confirmed) => {
    const response = await sendRequest("download", {
      document: state.view.document,
      format,
      confirmed,
    });
    await saveResponse(response, decodeURIComponent(response.headers.get("File-Name")));
  }).catch(showError);
}

getElement("save").onclick = saveFile;
getElement("save-as").onclick = saveAs;
getElement("download").onclick = downloadFile;

function createBanner(text, actions = {}) {
  const buttons = Object.entries(actions).map(([label, onclick]) =>
    createElement("button", { onclick }, label),
  );
  return createElement("div", { className: "banner" }, createElement("p", {}, text), ...buttons);
}

const drawBanners = skipIfUnchanged((status) => {
  const { connected, isUndelivered, name, changedOnDisk, recovered, lockNotice } = status;
  const revertFile = () => queueEdit("revert");
  const dismiss = () => queueEdit("dismiss");
  const banners = [
    isUndelivered &&
      createBanner(
        "Your last edits have not reached the editor. This browser keeps them until it responds or is restarted.",
      ),
    !connected &&
      createBanner(
        `The editor has stopped, and your work is kept. To continue, run: ${status.restartCommand}`,
      ),
    status.warning && createBanner(status.warning),
    changedOnDisk &&
      createBanner(`${name} has changed on disk. What you see is your own version.`, {
        "Load the file": revertFile,
        "Save mine as": saveAs,
      }),
    recovered &&
      createBanner("Your unsaved changes were restored.", {
        ...(name && !changedOnDisk && { "Load the saved file instead": revertFile }),
        Dismiss: dismiss,
      }),
    lockNotice && createBanner(lockNotice, { Dismiss: dismiss }),
  ];
  getElement("banners").replaceChildren(...banners.filter(Boolean));
});

onRedraw(({ puzzle, name, unsaved, changedOnDisk, recovered, warning, lockNotice, restartCommand }) => {
  const { connected, stalled, pendingEdits } = state;
  const isUndelivered = pendingEdits.length > 0 && (stalled || !connected);
  const saveState = unsaved || pendingEdits.length ? "Not saved" : "Saved";
  setText(getElement("file-name"), name ?? "Untitled");
  setText(getElement("save-state"), isUndelivered ? "Not delivered" : puzzle ? saveState : "");
  document.title = `${name ?? "Untitled"} – cpfill`;
  for (const id of ["save", "save-as", "download"]) getElement(id).disabled = !puzzle || !connected;
  drawBanners({
    connected,
    isUndelivered,
    name,
    changedOnDisk,
    recovered,
    warning,
    lockNotice,
    restartCommand,
  });
});
