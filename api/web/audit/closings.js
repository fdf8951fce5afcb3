// Closing a period: an auditor signs off the statement that is on screen. And the list of closings.

import { address } from "../lib/address.js";
import { commandForm, requireConfirmation } from "../lib/command-form.js";
import { h, muted, name, utc, written } from "../lib/dom.js";
import { field } from "../lib/fields.js";
import { capital, cash, count } from "../lib/format.js";
import { read } from "../lib/http.js";
import { dayOrTime, period, span } from "./filters.js";
import { listView } from "./list-view.js";

/** @param {Row} closing */
const signedOff = (closing) => h("p", { class: "good" }, "✓ ", name(closing.auditor_name), " closed this period on ", utc(closing.time), " UTC. ", h("a", { href: "#closings" }, "See the closings"));

/**
 * Who has closed the statement's period, and the form with which an auditor does.
 * @param {Row} page The statement's first page. @param {Reading} reading @param {Staff} staff
 */
export async function closingOf({ size, root, provisional }, { token, query: { since, until } }, staff) {
  const canClose = staff.role === "auditor";
  if (!since || !until || provisional) return canClose && muted("To close a period, show its statement with both dates, once it has ended.");
  const { items } = await read("/v1/audit/closings", { token, query: { since, until, limit: 1000 } });
  const earlier = items.filter((/** @type {Row} */ it) => Date.parse(it.since) === Date.parse(since) && Date.parse(it.until) === Date.parse(until));
  const closed = h("div", { id: "closed", role: "status", tabindex: -1 }, earlier.map(signedOff));

  /** @param {Row} values @param {import("../lib/command-form.js").Send} send */
  async function close({ note }, send) {
    requireConfirmation(`Sign off the statement ${span(since, until)} UTC, as it stands at ${count(size, "event")}? The closing stays in the log under your name, and cannot be undone.`);
    closed.append(signedOff(await send("/v1/audit/closings", { since, until, size, root, note }, { what: "your closing of a period", token })));
    signing.hidden = true;
    closed.focus();
  }
  const signing = commandForm([field("Note (if any)", "note")], { "Close this period": close }, { quiet: true, clears: "all" });
  return [closed, canClose && !earlier.some((/** @type {Row} */ it) => it.auditor === staff.id) && signing];
}

/** @param {Row} closing */
function signedStatement(closing) {
  const [since, until] = [closing.since, closing.until].map(dayOrTime);
  return h("a", { href: address("#statement", { since, until, size: closing.size }) }, capital(span(since, until)));
}

export const closings = listView("closings", {
  about: "The periods whose statement an auditor has signed off. Newest first. To close one, show its Statement. “ceelo verify” computes each digest again from the log.",
  newestFirst: true,
  none: "No such period has been closed.",
  filters: period,
  columns: {
    "*Period (UTC)": signedStatement,
    "Closed by": (row) => [name(row.auditor_name), muted(utc(row.time))],
    "#Events": (row) => cash(row.size),
    "*Digest and root": (row) => [h("code", {}, row.digest), muted(h("code", {}, row.root))],
    Note: (row) => written(row.note),
  },
});
