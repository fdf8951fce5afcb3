// The desk's two checks: the books and the dice.

import { countChart } from "../lib/charts.js";
import { read } from "../lib/client.js";
import { h, muted } from "../lib/dom.js";
import { cash, count, roll } from "../lib/words.js";
import { party, period, question } from "./question.js";

export const reconciliation = question({
  about: "The ledger against the figures that every wallet and table keeps for itself.",
  verb: "Check again",
  filters: () => [],
  async answer(options) {
    const { ok, size, findings } = await read("/v1/audit/reconciliation", options);
    if (ok) return h("p", { class: "good" }, `✓ The books agree, over all ${cash(size)} events.`);
    return findings.map((finding) => h("p", { class: "bad" }, `✗ ${finding.detail}`));
  },
});

function fit(title, { counts, p_value: p }, labelOf) {
  const judged = p == null ? "Too few throws for a p-value." : `Chi-square p-value: ${p.toPrecision(2)}`;
  return h("div", { class: "stack" }, h("h3", {}, title), countChart(counts, labelOf), muted(judged));
}

export const dice = question({
  about: "Each bar is what was thrown. Its gold tick is what the exact chances give.",
  filters: () => [party("Player", "player"), period()],
  async answer(options) {
    const report = await read("/v1/audit/dice", options);
    return [
      h("p", { class: { fair: "good", suspicious: "bad" }[report.verdict] }, `${count(report.throws, "throw")}. ${report.says}`),
      h("div", { class: "columns" },
        fit("Faces", report.faces, (row) => row.face),
        fit("Results", report.results, (row) => roll(row.result))),
    ];
  },
});
