// The candidate words for the slot at the cursor, their filter, and the banned words.

import { showMoreWords } from "./analysis.js";
import { getCurrentSlot } from "./cursor.js";
import {
  getElement,
  createElement,
  setText,
  createSpan,
  formatCount,
  ignoreDoubleClick,
  skipIfUnchanged,
} from "./dom.js";
import { queueEdit } from "./client.js";
import { onRedraw, redraw, state } from "./state.js";

const PROOF_SYMBOLS = { fillable: "✓", unfillable: "✕", undecided: "?", pending: "·" };
const PROOF_DESCRIPTIONS = {
  fillable: "proved fillable",
  unfillable: "proved not fillable",
  undecided: "not proved either way",
  pending: "not yet tried",
};

const list = getElement("word-list");
let proofRenderers = new Map(); // keyed by word
let displayed = { slot: [], candidates: [] };

function sendWordEdit(type, word) {
  queueEdit(type, { slot: displayed.slot, text: word });
  getElement("grid-input").focus();
}

function createWordRow(word, score) {
  const [symbol, changes] = [createSpan("proof", ""), createSpan("changes", "")];
  symbol.ariaHidden = true;
  const label = createElement("span", { className: "label" }, createSpan("word", word), changes);
  const parts = [symbol, label, createSpan("score", score ?? "–")];
  const current = word === displayed.current;
  const insertButton = createElement("button", { className: "insert", tabIndex: -1 }, ...parts);
  insertButton.onclick = ignoreDoubleClick(() => current || sendWordEdit("word", word));
  const banButton = createElement("button", { className: "ban", tabIndex: -1 });
  Object.assign(banButton, { ariaLabel: `Ban ${word}`, title: `Ban ${word}` });
  banButton.onclick = ignoreDoubleClick(() => sendWordEdit("ban", word));
  const item = createElement("li", {}, insertButton, banButton);
  const drawProof = (status, changeCount) => {
    item.className = current ? "current" : status;
    symbol.textContent = current ? "" : PROOF_SYMBOLS[status];
    changes.textContent = changeCount ? formatCount(changeCount, "change") : "";
    insertButton.title = current ? "in the grid" : PROOF_DESCRIPTIONS[status];
    // The label starts with the visible text, in order, so that voice control can match it.
    const visibleText = [
      word,
      changes.textContent,
      score === null ? "not listed" : `${score} points`,
    ];
    insertButton.ariaLabel = `${visibleText.filter(Boolean).join(" ")}, ${insertButton.title}`;
  };
  proofRenderers.set(word, skipIfUnchanged(drawProof));
  return item;
}

/** If words were only appended, keep the rows, to preserve the focus and a click in progress. */
const drawList = skipIfUnchanged((slot, candidates, current) => {
  const sameSlot = String(slot) === String(displayed.slot);
  const isAppendOnly =
    sameSlot &&
    current === displayed.current &&
    displayed.candidates.every((row, index) => String(candidates[index]) === String(row));
  if (!sameSlot) list.parentElement.scrollTop = 0;
  if (!isAppendOnly) {
    if (list.contains(document.activeElement)) getElement("grid-input").focus();
    list.replaceChildren();
    proofRenderers = new Map();
  }
  displayed = { slot, candidates, current };
  list.append(
    ...candidates.slice(list.children.length).map(([word, score]) => createWordRow(word, score)),
  );
  if (list.firstChild) list.firstChild.firstChild.tabIndex = 0;
});

const drawBanned = skipIfUnchanged((banned) => {
  const details = getElement("banned");
  details.hidden = !banned.length;
  details.firstElementChild.textContent = `${formatCount(banned.length, "word")} banned`;
  const items = banned.map((word) => {
    const allowWord = ignoreDoubleClick(() => queueEdit("allow", { text: word }));
    const button = createElement(
      "button",
      { ariaLabel: `Allow ${word}`, onclick: allowWord },
      `${word} ✕`,
    );
    return createElement("li", {}, button);
  });
  details.lastElementChild.replaceChildren(...items);
});

export const focusWords = () =>
  (list.querySelector("button") ?? getElement("filter-pattern")).focus();

// The list is a single tab stop. Arrow keys move the focus within it.
list.onkeydown = (event) => {
  const item = event.target.closest("li");
  const target = {
    ArrowUp: item.previousSibling?.firstChild,
    ArrowDown: item.nextSibling?.firstChild,
    ArrowLeft: item.firstChild,
    ArrowRight: item.lastChild,
    Escape: getElement("grid-input"),
  }[event.key];
  if (!target) return;
  event.preventDefault();
  target.focus();
};

// The second click of a double-click must not move the focus. It can hit another row, or no row.
list.parentElement.onmousedown = (event) => {
  if (event.detail > 1) event.preventDefault();
};

getElement("more-words").onclick = showMoreWords;

getElement("word-filter").oninput = () => {
  const minScore = getElement("filter-score").valueAsNumber;
  state.wordFilter = {
    pattern: getElement("filter-pattern").value,
    min_score: Number.isNaN(minScore) ? null : minScore,
  };
  redraw();
};
getElement("word-filter").onkeydown = ({ key }) => {
  if (key === "Escape") getElement("grid-input").focus();
  if (key === "Enter") setTimeout(focusWords); // after the key press, which would click the word
};

onRedraw(({ puzzle }) => {
  if (!puzzle) return;
  const { words, stale } = state.analysis;
  const slot = getCurrentSlot();
  setText(getElement("words-heading"), slot?.name ?? "Words");
  setText(getElement("pattern"), slot?.text.replaceAll("-", "·") ?? "No slot here");
  drawBanned(puzzle.banned);
  if (!words) return;
  drawList(words.slot, words.candidates, words.current);
  setText(
    getElement("words-count"),
    words.total === undefined ? "" : formatCount(words.total, "word"),
  );
  setText(getElement("words-note"), words.note);
  getElement("more-words").hidden = !words.hasMore;
  list.classList.toggle("stale", stale);
  list.ariaBusy = stale;
  for (const [word, draw] of proofRenderers) {
    draw(words.proofs[word]?.status ?? "pending", words.proofs[word]?.changes);
  }
});
