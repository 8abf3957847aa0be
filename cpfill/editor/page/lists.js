// The word lists: scoring or banning the entry at the cursor, and installing the standard list.

import { queueEdit, sendAction } from "./client.js";
import { getElement, setText, showPrompt, showToast } from "./dom.js";
import { onRedraw, redraw, state } from "./state.js";

const DEFAULT_SCORE = 50;
const installButtons = document.querySelectorAll(".install-words");
let isInstalling = false;

/** Return the complete entry at the cursor as {word, score, slot}, or undefined. */
function getCurrentEntry() {
  const { words, stale } = state.analysis;
  if (stale || !words?.current) return undefined;
  return { word: words.current, score: words.candidates[0][1], slot: words.slot };
}

async function editEntry({ word, score, slot }, error = "") {
  const { choice, value } = await showPrompt({
    heading: word,
    text: "Its score in your personal list: 50 is fair, and 80 is good.",
    value: score ?? DEFAULT_SCORE,
    choices: { score: "Save score", puzzle: "Ban in this puzzle", forever: "Ban for good" },
    error,
  });
  if (choice === "score" && !/^\d{1,9}$/.test(value))
    return editEntry({ word, score: value, slot }, "The score must be a whole number, 0 or more.");
  if (choice === "score") await sendAction("score", { word, score: Number(value) });
  if (choice === "forever") await sendAction("score", { word, score: 0 });
  if (choice === "forever" || choice === "puzzle") queueEdit("ban", { slot, text: word });
  getElement("grid-input").focus();
}

async function installStandardList() {
  const { choice } = await showPrompt({
    heading: "Install the standard word list?",
    text: `It has phrases and names, and gives better fills. This downloads ${state.view.wordListOffer}.`,
    choices: { install: "Download and install" },
  });
  if (!choice) return;
  isInstalling = true;
  redraw();
  await sendAction("install").catch((error) => showToast(error.message));
  isInstalling = false;
  redraw();
}

getElement("edit-entry").onclick = () =>
  editEntry(getCurrentEntry()).catch((error) => showToast(error.message));
for (const button of installButtons) button.onclick = installStandardList;

onRedraw(({ wordListOffer }) => {
  getElement("edit-entry").disabled = !getCurrentEntry();
  for (const button of installButtons) {
    Object.assign(button, { hidden: !wordListOffer, disabled: isInstalling });
    setText(button, isInstalling ? "Installing…" : "Install the standard list");
  }
});
