// The report that compares throws with their exact chances.

import { countChart } from "./charts.js";
import { h, muted } from "./dom.js";
import { count, roll } from "./format.js";

export const HOW_TO_READ = "Each bar is what was thrown. Its gold tick, and the figure after the slash, is what the exact chances give.";

/** @param {string} title @param {Row} fit @param {(row: Row) => Child} labelOf */
function fit(title, { counts, p_value: p }, labelOf) {
  const judged = p == null ? "Too few throws for a p-value." : `Chi-square p-value: ${p.toPrecision(2)}`;
  return h("div", { class: "stack" }, h("h3", {}, title), countChart(counts, labelOf), muted(judged));
}

/** @param {Row} report */
export function diceVerdict({ verdict, throws, says }) {
  return h("p", { class: verdict === "fair" ? "good" : verdict === "suspicious" && "bad" }, `${count(throws, "throw")}. ${says}`);
}

/** @param {Row} report @param {"columns" | "stack"} layout */
export const diceCharts = (report, layout) =>
  h("div", { class: `fits ${layout}` }, fit("Faces", report.faces, (row) => row.face), fit("Results", report.results, (row) => roll(row.result)));

/** @param {Row} report @param {"columns" | "stack"} layout */
export const diceReport = (report, layout) => [diceVerdict(report), diceCharts(report, layout)];
