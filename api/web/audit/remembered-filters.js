// Carries filters from one view to the next. Each view opens as it was last asked, and the reports
// also share one period and its parties, so that a month is typed once.

import { address } from "../lib/address.js";
import { shifted } from "../lib/time.js";
import { loadFromTab, saveInTab } from "./tab-storage.js";

const SHARED = ["since", "until", "player", "with", "match"];

/** @typedef {import("./query-view.js").QueryView} QueryView */

/** @returns {{shared: Row, own: Record<string, Row>}} */
const remembered = () => loadFromTab("filters") ?? { shared: {}, own: {} };

/** The names of the filters that a view takes from the other reports, and gives to them. @param {QueryView} definition */
function sharedBy({ isReport, filters }) {
  const names = isReport ? filters().map(({ control }) => control.name) : [];
  return { names: names.filter((it) => SHARED.includes(it)), hasAsOf: names.includes("as_of") };
}

/**
 * Stores a view's filters. The date of Balances is the last day of the shared period.
 * @param {string} key @param {QueryView} definition @param {Row} values
 */
export function remember(key, definition, values) {
  const { shared, own } = remembered();
  const { names, hasAsOf } = sharedBy(definition);
  own[key] = { ...values, size: undefined }; // A size of the log would hide all that has happened since.
  for (const it of names) shared[it] = values[it];
  if (hasAsOf) shared.until = values.as_of && shifted(values.as_of, 1);
  if (hasAsOf && shared.since >= shared.until) shared.since = undefined;
  saveInTab("filters", { shared, own });
}

/**
 * The address of a view with its latest filters. A report also gets the shared period and parties.
 * @param {string} key @param {QueryView} definition
 */
export function addressOf(key, definition) {
  const { shared, own } = remembered();
  const { names, hasAsOf } = sharedBy(definition);
  const values = { ...own[key], ...Object.fromEntries(names.map((it) => [it, shared[it]])) };
  if (hasAsOf) values.as_of = shared.until && shifted(shared.until, -1);
  return address(`#${key}`, values);
}

/** The address of the rows behind one figure of a report, in that report's period. @param {string} key @param {Row} query */
export function addressInPeriod(key, query) {
  const { since, until } = remembered().shared;
  return address(`#${key}`, { since, until, ...query });
}
