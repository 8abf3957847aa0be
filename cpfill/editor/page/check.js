// The check panel: metrics, violations and warnings. Clicking an item highlights its cells.

import { moveToCell } from "./cursor.js";
import { getElement, createElement, createSpan, formatCount, skipIfUnchanged } from "./dom.js";
import { onRedraw, redraw, state } from "./state.js";

function createCellLink(cells, ...children) {
  const button = createElement("button", {}, ...children);
  button.onclick = () => {
    if (!cells.length) return;
    const isDown = cells[1] - cells[0] === state.view.puzzle.width;
    moveToCell(cells[0], { direction: isDown ? "down" : "across" });
    state.highlightedCells = cells;
    getElement("grid-input").focus();
    redraw();
  };
  return button;
}

function createMetricItem({ label, value, cells, fullWidth }) {
  const parts = [createElement("b", {}, value), createSpan("", label)];
  const content = cells.length
    ? createCellLink(cells, ...parts)
    : createElement("div", {}, ...parts);
  return createElement("li", { className: fullWidth ? "full-width" : "" }, content);
}

function createFindingItem(severity, { message, cells }) {
  return createElement(
    "li",
    {},
    createCellLink(cells, createSpan(`severity ${severity}`, severity), createSpan("", message)),
  );
}

const drawReport = skipIfUnchanged(({ metrics, violations, warnings }, conflict) => {
  const allViolations = conflict ? [conflict, ...violations] : violations;
  getElement("check-count").textContent =
    `${formatCount(allViolations.length, "fault")}, ${formatCount(warnings.length, "remark")}`;
  getElement("metrics").replaceChildren(...metrics.map(createMetricItem));
  getElement("findings").replaceChildren(
    ...allViolations.map((violation) => createFindingItem("fault", violation)),
    ...warnings.map((warning) => createFindingItem("remark", warning)),
  );
});

onRedraw(() => {
  const { report, verdict } = state.analysis;
  if (report) drawReport(report, verdict?.status === "impossible" ? verdict : null);
});
