// The lobby's wallet: its ledger, a payment and the top-up.

import { actButton, actForm } from "../lib/act-form.js";
import { causeOf } from "../lib/address.js";
import { fill, h, local, muted, name, written } from "../lib/dom.js";
import { amount, field } from "../lib/fields.js";
import { firstRows, playerCalled } from "../lib/http.js";
import { Mistake } from "../lib/refusals.js";
import { liveList, sheet } from "../lib/sheet.js";
import { cash, isolated, plain, signed } from "../lib/words.js";

/** @typedef {import("../lib/act-form.js").Send} Send */

/** @param {Player} me @returns {Columns} */
function ledgerColumns(me) {
  /** @param {Row} row */
  const paidIn = (row) => row.to === `wallet:${me.id}`;
  return {
    What: (row) => [
      causeOf(row) ? h("a", { href: causeOf(row) }, plain(row.kind)) : plain(row.kind),
      ["transfer", "reversal"].includes(row.kind) && (paidIn(row) ? [" from ", name(row.from_name)] : [" to ", name(row.to_name)]),
      row.memo != null && muted(row.memo ? ["“", name(row.memo), "”"] : written(row.memo)),
      muted(local(row.time)),
    ],
    "#Amount": (row) => h("span", { class: paidIn(row) && "good" }, signed(paidIn(row) ? row.amount : -row.amount)),
    "#Balance": (row) => cash(row.balance),
  };
}

/** @param {HTMLElement} container @param {Player} me */
export function showWallet(container, me) {
  const { token } = me;
  const ledger = h("div");

  /** @param {Row} values @param {Send} send */
  async function pay({ to, amount, memo }, send) {
    const payee = await playerCalled(to, "to");
    if (payee.id === me.id) throw new Mistake({ to: "That is you. Name another player." });
    const payment = `${cash(amount)} CC to ${isolated(payee.name)}`;
    await send("/v1/transfers", { to: payee.id, amount, memo }, { what: `your payment of ${payment}`, token });
    return `Sent ${payment}.`;
  }
  /** @param {Send} send */
  async function topUp(send) {
    const paid = await send("/v1/me/top-up", {}, { what: "your daily top-up", token });
    return `The house gave you ${cash(paid.amount)} CC.`;
  }

  const payment = [field("Pay (name)", "to", { required: true }), amount("Amount", "amount", { least: 1 }), field("Memo", "memo")];
  // Above the ledger, which would move them as it grows.
  fill(container,
    actForm(payment, { Send: pay }, { clears: ["amount", "memo"] }),
    actButton("Daily top-up", topUp, { quiet: true }),
    ledger);
  liveList(ledger, {
    first: 5,
    load: (count) => firstRows(`/v1/players/${me.id}/ledger`, { token, query: { order: "newest" } }, count),
    draw: (rows) => (rows.length ? sheet(ledgerColumns(me), rows) : muted("Nothing yet.")),
  }, { on: /^Cash/, gap: 300 });
}
