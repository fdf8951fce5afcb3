// The news of a player's account: sanctions, rulings, payments, and the reminder to keep their link.

import { reasonToSaveLink } from "../account/link.js";
import { disputeAddress, onSite } from "../lib/address.js";
import { h, name } from "../lib/dom.js";
import { cash } from "../lib/format.js";
import { firstRows } from "../lib/http.js";
import { SANCTION_EVENTS, readSanctions } from "../lib/sanctions.js";
import { now } from "../lib/time.js";

/** @typedef {import("./kinds.js").Item} Item */

const DISPUTES_READ = 20;
const MOVEMENTS_READ = 100;
// A new device has no read marks, so it would otherwise announce a player's whole history.
const FRESH_MILLISECONDS = 30 * 86_400_000;

/** @param {{time: string}} it */
const isFresh = ({ time }) => now() - Date.parse(time) < FRESH_MILLISECONDS;

/** @param {Player} me @returns {Promise<Item[]>} */
async function readSanctionsInForce(me) {
  const sanctions = await readSanctions(me);
  return sanctions.map(({ kind, time, text }) => ({ id: `${kind} ${time}`, kind, time, text, href: onSite("/disputes"), label: "Appeal" }));
}

/** Returns the latest ruling on a dispute, and any word from staff that came after it. @param {Row} dispute @returns {Item[]} */
function newsOfDispute(dispute) {
  /** @type {Row[]} */
  const fromStaff = dispute.notes.filter((/** @type {Row} */ note) => note.by.startsWith("staff:"));
  const ruling = dispute.status !== "open" && fromStaff.findLast((note) => note.decision);
  const message = !fromStaff.at(-1)?.decision && fromStaff.at(-1);
  /** @param {Item["kind"]} kind @param {Row} note @param {Item["text"]} text @returns {Item} */
  const item = (kind, { time }, text) => ({ id: `${kind} ${dispute.id} ${time}`, kind, time, text, href: disputeAddress(dispute.id), label: "Read" });
  return [
    ruling && item("ruling", ruling, () => [h("b", {}, `Your dispute is ${ruling.decision}.`), ruling.compensation > 0 && ` You were paid ${cash(ruling.compensation)} CC.`]),
    message && item("message", message, () => (message.kind === "reopening" ? "An operator has reopened your dispute." : "An operator has written to you about your dispute.")),
  ].filter(Boolean);
}

/** @param {Player} me */
async function readDisputes({ token }) {
  const { items } = await firstRows("/v1/disputes", { token, query: { order: "newest", evidence: false } }, DISPUTES_READ);
  return items.flatMap(newsOfDispute).filter(isFresh);
}

/**
 * Returns null for a movement that has its own news, or that a table has shown. A memo is a stranger's text, so it is left out.
 * @param {Row} row @param {Player} me @returns {Child}
 */
function paymentInWords(row, me) {
  const amount = h("b", {}, `${cash(row.amount)} CC`);
  switch (row.kind) {
    case "transfer": return [name(row.from_name), " paid you ", amount, "."];
    case "grant": return ["The house gave you ", amount, "."];
    case "reclaim": return ["The house took back ", amount, "."];
    case "prize": return ["You won a tournament prize of ", amount, "."];
    case "entry_refund": return ["Your entry fee of ", amount, " came back from a tournament."];
    case "reversal":
      return row.to === `wallet:${me.id}`
        ? ["An operator reversed your payment, so ", amount, " came back from ", name(row.from_name), "."]
        : ["An operator reversed a payment to you, so ", amount, " went back to ", name(row.to_name), "."];
    default: return null;
  }
}

/** @param {Player} me @returns {Promise<Item[]>} */
async function readPayments(me) {
  const { items } = await firstRows(`/v1/players/${me.id}/ledger`, { token: me.token, query: { order: "newest" } }, MOVEMENTS_READ);
  /** @param {Row} row */
  const isOwnAct = (row) => row.actor === me.id || (row.kind === "transfer" && row.from === `wallet:${me.id}`);
  return items
    .filter((row) => isFresh(row) && !isOwnAct(row) && paymentInWords(row, me))
    .map((row) => ({ id: `payment ${row.id}`, kind: "payment", time: row.time, text: () => paymentInWords(row, me), href: onSite("/wallet#history"), label: "See" }));
}

/** @param {Player} me @returns {Promise<Item[]>} */
async function readReminder(me) {
  const reason = reasonToSaveLink(me);
  return reason ? [{ id: reason.summary, kind: "reminder", time: "", text: () => reason.summary, href: onSite("/account"), label: "Show me" }] : [];
}

/** @type {import("./kinds.js").Source[]} */
export const ACCOUNT_SOURCES = [
  { read: readSanctionsInForce, on: SANCTION_EVENTS },
  { read: readDisputes, on: /^Dispute/ },
  { read: readPayments, on: /^Cash/ },
  { read: readReminder, on: /^SeatSealed/ },
];
