// The evidence on a period: what moved a wallet, what passed between players, and their dice.

import { staffOnly } from "../lib/badges.js";
import { dataTable } from "../lib/data-table.js";
import { diceCharts, diceVerdict } from "../lib/dice-report.js";
import { h, muted, name } from "../lib/dom.js";
import { capital, cash, plain, signed } from "../lib/format.js";
import { FLOW_COLUMNS, PAIR_COLUMNS } from "../lib/pair-columns.js";
import { part } from "./part.js";

/** @typedef {import("./part.js").Part} Part */

/** @type {Part} */
export function wallet({ evidence: { wallet: { opening, by_kind: byKind, closing } } }) {
  const rows = [
    [h("b", {}, "At the start"), h("b", {}, cash(opening))],
    ...Object.entries(byKind).map(([kind, net]) => [capital(plain(kind)), signed(net)]),
    [h("b", {}, "At the end"), h("b", {}, cash(closing))],
  ];
  return part("The wallet in this period", h("div", { class: "short" }, dataTable({ Movement: (row) => row[0], "#CC": (row) => row[1] }, rows)));
}

/** @type {Part} */
export function betweenPlayers({ evidence: { flows, pairs } }) {
  return flows && [
    part(["Net cash between them ", staffOnly()], flows.length ? dataTable(FLOW_COLUMNS, flows, true) : muted("On balance, no cash passed between them.")),
    part(["Matches that they finished together ", staffOnly()], pairs.length ? dataTable(PAIR_COLUMNS, pairs, true) : muted("They finished no match together.")),
  ];
}

/** The charts are unfolded only if the dice are suspicious. @type {Part} */
export function diceOfPlayers(dispute) {
  const { dice, about_dice: about, with_dice: partner } = dispute.evidence;
  const reports = dispute.subject === "self" ? [[dispute.claimant_name, dice]] : [[dispute.about_name, about], [dispute.with_name, partner]];
  return reports.map(([called, report]) => report && part(["The dice of ", name(called), dispute.subject !== "self" && [" ", staffOnly()]],
    diceVerdict(report),
    report.throws > 0 && h("details", { open: report.verdict === "suspicious" }, h("summary", {}, "Against their exact chances"), diceCharts(report, "columns"))));
}
