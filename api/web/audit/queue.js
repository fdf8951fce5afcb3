// The queue of disputes. Each row leads to the dispute's own page.

import { address } from "../lib/address.js";
import { statusBadge, subjectOf } from "../lib/disputes.js";
import { h, muted, name, utc, written } from "../lib/dom.js";
import { field } from "../lib/fields.js";
import { cash } from "../lib/format.js";
import { ago } from "../lib/time.js";
import { oneOf, party, period } from "./filters.js";
import { pagedTable, sum } from "./paged-table.js";
import { staffOptions } from "./roster.js";
import { loadFromTab, saveInTab } from "./tab-storage.js";
import { parseAddress } from "./view-state.js";

/** @type {Record<string, string>} */
const SUBJECTS = { round: "a round", match: "a match", tournament: "a tournament", transfer: "a payment", player: "another player", self: "their own account" };

/** @type {Columns} */
const COLUMNS = {
  "*Dispute": (it) => [
    h("a", { href: `#disputes/${it.id}`, "data-row": it.id }, name(it.claimant_name), ", about ", subjectOf(it, "their")),
    h("p", { class: "muted excerpt" }, written(it.reason)),
  ],
  "Opened (UTC)": (it) => [utc(it.opened), muted(ago(it.opened))],
  Assignee: (it) => (it.assignee ? name(it.assignee_name) : h("span", { class: "muted" }, "nobody")),
  Status: (it) => [statusBadge(it), it.paid > 0 && muted(`paid ${cash(it.paid)} CC`)],
};

/** @param {Row[]} rows */
const totals = (rows) => `${cash(rows.filter((it) => !it.assignee).length)} with no assignee, ${cash(sum(rows, "paid"))} CC paid in compensation.`;

/**
 * The links from a dispute back to its place in the queue as that was last shown, and on to the next one there.
 * @param {string} id
 */
export function queueLinks(id) {
  const { filters, ids } = loadFromTab("queue") ?? { ids: [] };
  const next = ids.includes(id) && ids[ids.indexOf(id) + 1];
  return h("nav", { class: "spread", "aria-label": "The queue" },
    h("a", { href: address("#disputes", { ...filters, at: ids.includes(id) ? [id, next].filter(Boolean).join() : null }) }, "← Back to the queue"),
    next && h("a", { href: `#disputes/${next}` }, "Next in the queue →"));
}

/** @type {import("./query-view.js").QueryView} */
export const disputes = {
  about: "Oldest first. To open a dispute for a player, find them under Players.",
  exported: { path: "/v1/disputes", formats: ["csv"] },
  filters: () => [
    field("Status", "status", { options: { open: "open", upheld: "upheld", rejected: "rejected", any: "any" } }),
    field("Assignee", "assignee", { options: [["", "any"], ["none", "nobody"], ...staffOptions(({ role }) => role === "operator")] }),
    oneOf("Subject", "subject", Object.keys(SUBJECTS), (subject) => SUBJECTS[subject]),
    party("Claimant", "player"),
    party("Against", "about"),
    ...period(),
  ],
  answer(reading) {
    if (reading.query.status === "any") delete reading.query.status;
    /** @param {Row[]} rows */
    const onRowsShown = (rows) => parseAddress().path === "disputes" && saveInTab("queue", { filters: parseAddress().given, ids: rows.map((it) => it.id) });
    /** Only the export takes a size. @type {Row} */
    const pageQuery = { evidence: false, size: null };
    return pagedTable("/v1/disputes", reading, { columns: COLUMNS, totals, pageQuery, onRowsShown, none: "No dispute matches." });
  },
};
