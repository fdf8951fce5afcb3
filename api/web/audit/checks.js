// The desk's two checks: the books and the dice.

import { HOW_TO_READ, diceReport } from "../lib/dice-report.js";
import { h } from "../lib/dom.js";
import { read } from "../lib/http.js";
import { cash } from "../lib/words.js";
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

/** @type {import("./question.js").Question} */
export const dice = {
  about: HOW_TO_READ,
  filters: () => [party("Player", "player"), ...period()],
  answer: async (reading) => diceReport(await read("/v1/audit/dice", reading), "columns"),
};
