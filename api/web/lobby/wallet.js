// The player's wallet: its ledger, a payment and the top-up.

import { causeOf, disputeAddress } from "../lib/address.js";
import { commandButton, commandForm } from "../lib/command-form.js";
import { dataTable } from "../lib/data-table.js";
import { h, local, muted, name, written } from "../lib/dom.js";
import { amount, field } from "../lib/fields.js";
import { cash, isolated, plain, signed } from "../lib/format.js";
import { firstRows } from "../lib/http.js";
import { liveList } from "../lib/live-lists.js";
import { playerCalled } from "../lib/player-lookup.js";
import { FieldError } from "../lib/refusals.js";

/** @typedef {import("../lib/command-form.js").Send} Send */

/** A ruling's payment has its dispute in its memo. @param {Row} row */
const disputeOf = (row) => row.kind === "compensation" && /^dispute ([\da-f-]{36})$/.exec(row.memo)?.[1];

/** @param {Row} row @param {boolean} isPaidIn @returns {Child} */
function describe(row, isPaidIn) {
  const dispute = disputeOf(row);
  if (dispute) return h("a", { href: disputeAddress(dispute) }, "compensation for your dispute");
  return [
    causeOf(row) ? h("a", { href: causeOf(row) }, plain(row.kind)) : plain(row.kind),
    ["transfer", "reversal"].includes(row.kind) && (isPaidIn ? [" from ", name(row.from_name)] : [" to ", name(row.to_name)]),
    row.memo != null && muted(row.memo ? ["“", name(row.memo), "”"] : written(row.memo)),
  ];
}

/** @param {HTMLElement} container @param {Player} me */
export function showLedger(container, { id, token }) {
  /** @param {Row} row */
  const isPaidIn = (row) => row.to === `wallet:${id}`;
  /** @type {Columns} */
  const columns = {
    What: (row) => [describe(row, isPaidIn(row)), muted(local(row.time))],
    "#Amount": (row) => h("span", { class: isPaidIn(row) && "good" }, signed(isPaidIn(row) ? row.amount : -row.amount)),
    "#Balance": (row) => cash(row.balance),
  };
  liveList(container, {
    first: 10,
    load: (count) => firstRows(`/v1/players/${id}/ledger`, { token, query: { order: "newest" } }, count),
    draw: (rows) => (rows.length ? dataTable(columns, rows) : muted("Nothing yet.")),
  }, { on: /^Cash/, gap: 300 });
}

/** @param {Player} me */
export function paymentForm({ id, token }) {
  /** @param {Row} values @param {Send} send */
  async function pay({ to, amount, memo }, send) {
    const payee = await playerCalled(to, "to");
    if (payee.id === id) throw new FieldError({ to: "That is you. Name another player." });
    const payment = `${cash(amount)} CC to ${isolated(payee.name)}`;
    await send("/v1/transfers", { to: payee.id, amount, memo }, { what: `your payment of ${payment}`, token });
    return `Sent ${payment}.`;
  }
  const boxes = [field("Pay (name)", "to", { required: true }), amount("Amount", "amount", { least: 1 }), field("Memo", "memo")];
  return commandForm(boxes, { Send: pay }, { clears: ["amount", "memo"] });
}

/** @param {Player} me */
export function topUpButton({ token }) {
  /** @param {Send} send */
  async function topUp(send) {
    const paid = await send("/v1/me/top-up", {}, { what: "your daily top-up", token });
    return `The house gave you ${cash(paid.amount)} CC.`;
  }
  return commandButton("Daily top-up", topUp, { quiet: true });
}
