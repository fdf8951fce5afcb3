// The desk's checks: the books, the dice and the witnesses.

import { dataTable } from "../lib/data-table.js";
import { HOW_TO_READ, diceReport } from "../lib/dice-report.js";
import { h, muted, name } from "../lib/dom.js";
import { cash, count } from "../lib/format.js";
import { read } from "../lib/http.js";
import { NO_WITNESSES, WHAT_A_WITNESS_IS, isObjecting, witnessStatus } from "../lib/witnesses.js";
import { party, period } from "./filters.js";

/** @type {import("./query-view.js").QueryView} */
export const reconciliation = {
  about: "The ledger against the figures that every wallet and table keeps for itself.",
  verb: "Check again",
  filters: () => [],
  async answer(reading) {
    const { ok, size, findings } = await read("/v1/audit/reconciliation", reading);
    if (ok) return h("p", { class: "good" }, `✓ The books agree, over the log's ${count(size, "event")}.`);
    return findings.map((/** @type {Row} */ finding) => h("p", { class: "bad" }, `✗ ${finding.detail}`));
  },
};

/** @type {import("./query-view.js").QueryView} */
export const dice = {
  about: HOW_TO_READ,
  isReport: true,
  filters: () => [party("Player", "player"), ...period()],
  answer: async (reading) => diceReport(await read("/v1/audit/dice", reading), "columns"),
};

/** @param {number} size @param {number | null} witnessed */
function howFar(size, witnessed) {
  if (witnessed === size) return h("p", { class: "good" }, `✓ Enough witnesses have cosigned the log's ${count(size, "event")}.`);
  if (witnessed === null) return h("p", {}, `None of the log's ${count(size, "event")} is cosigned by enough witnesses yet.`);
  return h("p", {}, `Enough witnesses have cosigned the first ${cash(witnessed)} of ${count(size, "event")}.`);
}

/** @type {import("./query-view.js").QueryView} */
export const witnesses = {
  about: `${WHAT_A_WITNESS_IS} This is the server's word: to check it, give “ceelo monitor” a policy that lists the witnesses whom you trust.`,
  verb: "Check again",
  filters: () => [],
  async answer(reading) {
    const { size, witnessed_size, witnesses } = await read("/v1/log/witnesses", reading);
    if (!witnesses.length) return muted(NO_WITNESSES);
    /** @type {Columns} */
    const columns = {
      Witness: (row) => name(row.name),
      "#Events cosigned": (row) => cash(row.size),
      Now: (row) => h("span", { class: isObjecting(row) && "bad" }, isObjecting(row) && "✗ ", witnessStatus(row)),
      Key: (row) => h("code", {}, row.key),
    };
    return [howFar(size, witnessed_size), dataTable(columns, witnesses, true)];
  },
};
