// The start dialog's vocabulary list: its table, the choice of a layout, and the downloads.

import { sendRequest } from "./client.js";
import { createElement, formatCount, getElement, setText } from "./dom.js";
import { saveResponse } from "./files.js";
import { createThumbnail, showError } from "./start.js";

const DEBOUNCE_MILLISECONDS = 100;

const form = getElement("start-vocabulary");
const fields = form.elements;
const languageNames = new Intl.DisplayNames("en", { type: "language" });

// The user's choices. The server detects whatever is null.
const listOptions = { columns: null, header: null, corrections: {} };
let isTitleEdited = false;
let revision = 0; // of the list; a response for an earlier revision is ignored
let rowKeys = ""; // of the rows in the table

const clearError = () => showError({ message: "" });

/** Post the list to `action`. Resolves to undefined on an error, or if the list has changed. */
async function postList(action) {
  const requestRevision = revision;
  const body = { text: fields.text.value, language: fields.language.value || null, ...listOptions };
  try {
    const reply = await (await sendRequest(`vocabulary/${action}`, body)).json();
    if (requestRevision === revision) return reply;
  } catch (error) {
    if (requestRevision === revision) showError(error);
  }
}

function createRow({ key, line, text, clue }) {
  const createInput = (name, value) =>
    createElement("input", { value, dir: "auto", ariaLabel: `${name} in line ${line}` });
  const inputs = [createInput("Word", text), createInput("Clue", clue)];
  const cells = [String(line), ...inputs, ""].map((content) => createElement("td", {}, content));
  const oninput = () => (listOptions.corrections[key] = inputs.map((input) => input.value));
  return createElement("tr", { oninput }, ...cells);
}

function drawTable({ title, header, columns, languages, rows }) {
  if (!isTitleEdited) fields.title.value = title;
  fields.header.checked = listOptions.header ?? Boolean(title || header.length);
  const detectedColumns = listOptions.columns ? "" : `: ${columns.replaceAll(",", ", ")}`;
  fields.columns.options[0].text = `Automatic${detectedColumns}`;
  if (fields.language.length === 1)
    fields.language.append(...languages.map((code) => new Option(languageNames.of(code), code)));

  // The inputs are kept while a correction is typed into one of them.
  const body = getElement("vocabulary-rows");
  const keys = JSON.stringify([listOptions.columns, rows.map(({ key, line }) => [key, line])]);
  if (keys !== rowKeys) body.replaceChildren(...rows.map(createRow));
  rowKeys = keys;
  rows.forEach(({ word, message, isInvalid }, index) => {
    const cell = body.rows[index].lastChild;
    cell.textContent = isInvalid ? message : `${word || "Omitted"} ${message}`;
    cell.className = isInvalid ? "error" : "note";
  });
  const wordCount = formatCount(rows.filter((row) => row.word).length, "word");
  const headerText = header.length ? `, under the header “${header.join(", ")}”` : "";
  setText(getElement("vocabulary-summary"), wordCount + headerText);
}

async function updateTable() {
  const requestRevision = ++revision;
  getElement("vocabulary-result").hidden = true;
  clearError();
  await new Promise((resolve) => setTimeout(resolve, DEBOUNCE_MILLISECONDS));
  if (requestRevision !== revision) return;
  const hasText = Boolean(fields.text.value.trim());
  const table = hasText && (await postList("table"));
  if (requestRevision !== revision) return;
  getElement("vocabulary-options").hidden = !hasText;
  getElement("vocabulary-table").hidden = !table;
  if (table) drawTable(table);
}

async function loadFile() {
  const [file] = fields.file.files;
  if (!file) return;
  const response = await sendRequest("vocabulary/file", null, { method: "POST", body: file });
  fields.text.value = (await response.json()).text;
  Object.assign(listOptions, { columns: null, header: null, corrections: {} });
  fields.columns.value = "";
  rowKeys = "";
  await updateTable();
}

form.oninput = ({ target }) => {
  if (target === fields.title) isTitleEdited = true;
  if (target === fields.columns) listOptions.columns = target.value || null;
  if (target === fields.header) listOptions.header = target.checked;
  if (target === fields.file) loadFile().catch(showError);
  else if (!["title", "layout", "wordBank"].includes(target.name)) updateTable();
};

function createLayoutChoice(layout, index) {
  const properties = { type: "radio", name: "layout", value: layout.id, checked: index === 0 };
  const caption = `Layout ${index + 1} (${formatCount(layout.crossings, "crossing")})`;
  const thumbnail = createThumbnail({ ...layout, barsRight: [], barsBelow: [], locked: [] });
  return createElement("label", {}, thumbnail, createElement("input", properties), caption);
}

/** Run `task` with `button` disabled, and show its error. */
async function runWithButton(button, task) {
  clearError();
  button.disabled = true;
  await task().catch(showError);
  button.disabled = false;
}

form.onsubmit = (event) => {
  event.preventDefault();
  runWithButton(getElement("find-layouts"), async () => {
    const { layouts, omitted } = (await postList("layouts")) ?? {};
    if (!layouts) return;
    getElement("vocabulary-result").hidden = false;
    getElement("layouts").replaceChildren(...layouts.map(createLayoutChoice));
    const notice = `Did not fit: ${omitted.join(", ")}.`;
    setText(getElement("omitted-words"), omitted.length ? notice : "");
    fields.wordBank.scrollIntoView({ block: "nearest" });
  });
};

for (const button of form.querySelectorAll("[data-suffix]"))
  button.onclick = () =>
    runWithButton(button, async () => {
      const { suffix } = button.dataset;
      const title = fields.title.value.trim();
      const layout = Number(new FormData(form).get("layout"));
      const body = { layout, suffix, title, wordBank: fields.wordBank.checked };
      const response = await sendRequest("vocabulary/sheet", body);
      await saveResponse(response, (title || "worksheet") + suffix);
    });
