// The desk's two checks: the books and the dice.

import { countChart } from "../lib/charts.js";
import { h, muted } from "../lib/dom.js";
import { read } from "../lib/http.js";
import { cash, count, roll } from "../lib/words.js";
import { party, period } from "./filters.js";

/** @type {import("./question.js").Question} */
export const reconciliation = {
  about: "The ledger against the figures that every wallet and table keeps for itself.",
  verb: "Check again",
  filters: () => [],
  async answer(reading) {
    const { ok, size, findings } = await read("/v1/audit/reconciliation", reading);
    if (ok) return h("p", { class: "good" }, `✓ The books agree, over all ${cash(size)} events.`);
    return findings.map((/** @type {Row} */ finding) => h("p", { class: "bad" }, `✗ ${finding.detail}`));
  },
};

/** @param {string} title @param {Row} fit @param {(row: Row) => Child} labelOf */
function fit(title, { counts, p_value: p }, labelOf) {
  const judged = p == null ? "Too few throws for a p-value." : `Chi-square p-value: ${p.toPrecision(2)}`;
  return h("div", { class: "stack" }, h("h3", {}, title), countChart(counts, labelOf), muted(judged));
}

/** @type {import("./question.js").Question} */
export const dice = {
  about: "Each bar is what was thrown. Its gold tick is what the exact chances give.",
  filters: () => [party("Player", "player"), ...period()],
  async answer(reading) {
    const report = await read("/v1/audit/dice", reading);
    const tone = report.verdict === "fair" ? "good" : report.verdict === "suspicious" && "bad";
    return [
      h("p", { class: tone }, `${count(report.throws, "throw")}. ${report.says}`),
      h("div", { class: "columns" },
        fit("Faces", report.faces, (row) => row.face),
        fit("Results", report.results, (row) => roll(row.result))),
    ];
  },
};
