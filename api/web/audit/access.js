// The access log: which member of staff read what.

import { h, muted, name, utc } from "../lib/dom.js";
import { field } from "../lib/fields.js";
import { cash } from "../lib/words.js";
import { party, period } from "./filters.js";
import { list } from "./list.js";
import { staffOptions } from "./roster.js";

/** @param {Row} row */
const whatWasRead = ({ path, filters }) => [
  h("code", {}, path),
  muted(h("code", {}, Object.entries(filters).map(([key, value]) => [`${key}=`, name(value), " "]))),
];

export const access = list("access", {
  title: "Access log",
  about: "What each member of staff has read, and with which filters. Newest first. The same read repeated within a minute is one row. This list is kept outside the signed log.",
  newestFirst: true,
  pin: ({ items: [newest] }) => newest && { until: new Date(Date.parse(newest.time) + 1).toISOString() },
  filters: () => [field("Read by", "staff", { options: [["", "anyone"], ...staffOptions(({ role }) => role !== "club")] }), party("About the player", "player"), ...period()],
  columns: {
    "Time (UTC)": (row) => utc(row.time),
    "Read by": (row) => [name(row.staff_name), muted(row.role)],
    "*What was read": whatWasRead,
    "#Times": (row) => cash(row.count),
  },
});
