// The list of other puzzles with unsaved work, in the start dialog.

import { sendAction } from "./client.js";
import {
  createElement,
  createSpan,
  getElement,
  setText,
  showPrompt,
  skipIfUnchanged,
} from "./dom.js";
import { openDocument, showError } from "./start.js";
import { onRedraw } from "./state.js";

const TIME_FORMAT = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "short" });

async function discardPuzzle({ name, label, summary }) {
  const { choice } = await showPrompt({
    heading: "Discard this unsaved work?",
    text: `${label}: ${summary}. This cannot be undone.`,
    choices: { discard: "Discard it" },
  });
  if (choice) await sendAction("discard", { name }).catch(showError);
}

function createPuzzleItem(puzzle) {
  const { name, label, summary, modifiedAt } = puzzle;
  const details = createSpan("note", `${summary} · ${TIME_FORMAT.format(modifiedAt * 1000)}`);
  return createElement(
    "li",
    {},
    createElement("p", {}, createElement("b", {}, label), " ", details),
    createElement("button", { onclick: () => openDocument({ source: "snapshot", name }) }, "Continue"),
    createElement("button", { onclick: () => discardPuzzle(puzzle) }, "Discard"),
  );
}

const drawPuzzles = skipIfUnchanged((puzzles) => {
  getElement("unsaved").hidden = !puzzles.length;
  getElement("unsaved-list").replaceChildren(...puzzles.map(createPuzzleItem));
  setText(getElement("unsaved-count"), puzzles.length ? `${puzzles.length} unsaved` : "");
});

// Another editor may have left or saved work since the last view.
getElement("new").addEventListener("click", () => sendAction("unsaved").catch(showError));

onRedraw(({ unsavedPuzzles }) => drawPuzzles(unsavedPuzzles));
