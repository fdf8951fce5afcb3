// The access log: which member of staff read what.

import { h, muted, name, utc } from "../lib/dom.js";
import { field } from "../lib/fields.js";
import { cash } from "../lib/format.js";
import { shortId } from "../lib/ids.js";
import { playerLink } from "../lib/links.js";
import { party, period } from "./filters.js";
import { listView } from "./list-view.js";
import { staffOptions } from "./roster.js";

const MAX_PLAYERS_LINKED = 3;

/** @param {Row} row */
const whatWasRead = ({ path, filters }) => [
  h("code", {}, path),
  muted(h("code", {}, Object.entries(filters).map(([key, value]) => [`${key}=`, name(value), " "]))),
];

/** @param {Row} row */
function playersRead({ players }) {
  const links = players.slice(0, MAX_PLAYERS_LINKED).map((/** @type {string} */ id) => [playerLink(id, shortId(id)), " "]);
  return [links, players.length > links.length && `and ${cash(players.length - links.length)} more`];
}

/**
 * The access log has no size, so a time pins it. If no row was shown, the period is made empty.
 * @param {Row} page @param {Row} query
 */
function pin({ items: [newest] }, { since = "1970-01-01" }) {
  return { until: newest ? new Date(Date.parse(newest.time) + 1).toISOString() : since };
}

export const access = listView("access", {
  title: "Access log",
  about: "What each member of staff has read, and with which filters. Newest first. A read that is soon repeated is one row. This list is kept outside the signed log.",
  newestFirst: true,
  pin,
  filters: () => [field("Read by", "staff", { options: [["", "anyone"], ...staffOptions(({ role }) => role !== "club")] }), party("About the player", "player"), ...period()],
  columns: {
    "Time (UTC)": (row) => utc(row.time),
    "Read by": (row) => [name(row.staff_name), muted(row.role)],
    "*What was read": whatWasRead,
    "About players": playersRead,
    "#Times": (row) => cash(row.count),
  },
});
