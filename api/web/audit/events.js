// The log itself, event by event.

import { address } from "../lib/address.js";
import { h, name, utc, written } from "../lib/dom.js";
import { field } from "../lib/fields.js";
import { shortId } from "../lib/ids.js";
import { matchLink } from "../lib/links.js";
import { party, period, printed } from "./filters.js";
import { listView } from "./list-view.js";
import { redactable } from "./redaction.js";

const TEXT_FIELDS = ["memo", "title", "note", "reason", "device"];

/** @param {Row} row */
function about(row) {
  const whom = row.about && name(printed(row.about, row.about_name));
  if (!row.match) return h("a", { href: address("#events", { stream: row.stream }) }, whom || shortId(row.stream));
  return [whom && [whom, " in "], matchLink(row.match, { version: row.version })];
}

/** @param {Row} data @param {string | undefined} textField */
const fieldsOf = (data, textField) =>
  h("code", {}, Object.entries(data).map(([key, value]) => [`${key}:\u00a0`, key === textField && value === "" ? written(value) : name(JSON.stringify(value)), " "]));

/** @param {Row} row @param {Staff} staff */
function eventData({ type, position, data }, staff) {
  // Outside disputes, a reason is one of the server's own codes.
  const textField = TEXT_FIELDS.find((key) => key in data && (key !== "reason" || /^(Dispute|Complaint)/.test(type)));
  if (!textField) return fieldsOf(data, textField);
  return redactable(position, data[textField], staff, (text) => fieldsOf({ ...data, [textField]: text }, textField));
}

export const events = listView("events", {
  about: "Every event of the log. Newest first. “By” is whose act it was. “About” a player finds the events of their wallet, name and sign-in; for a match, give its id.",
  newestFirst: true,
  filters: () => [field("Type", "type", { placeholder: "CashCredited" }), party("By", "actor"), party("About", "stream"), ...period()],
  columns: {
    "#Position": (row) => row.position,
    "Time (UTC)": (row) => utc(row.time),
    Type: (row) => row.type,
    By: (row) => name(printed(row.actor, row.actor_name)),
    About: about,
    "*Data": eventData,
  },
});
