// Carries the desk's period and filters from one question to the next.

import { address } from "../lib/address.js";
import { inTab } from "../lib/kept.js";
import { shifted } from "../lib/time.js";

const KEPT = "ceelo.filters";
// These go along to every question about a period that takes them.
const SHARED = ["since", "until", "player", "with", "match"];

/** @returns {{shared: Row, own: Record<string, Row>}} */
const remembered = () => JSON.parse(inTab.get(KEPT)) ?? { shared: {}, own: {} };

/** @param {string[]} names A question's filters. */
const sharedAmong = (names) => (names.includes("since") ? names.filter((it) => SHARED.includes(it)) : []);

/** Balances are of the period's end. @param {string} key @param {string[]} names @param {Row} values */
export function remember(key, names, values) {
  const { shared, own } = remembered();
  own[key] = values;
  for (const it of sharedAmong(names)) shared[it] = values[it];
  if (names.includes("as_of")) shared.until = values.as_of && shifted(values.as_of, 1);
  if (names.includes("as_of") && shared.since >= shared.until) shared.since = undefined;
  inTab.set(KEPT, JSON.stringify({ shared, own }));
}

/** Of a question, as it was last asked, but with the period and parties now in use. @param {string} key @param {string[]} names */
export function addressOf(key, names) {
  const { shared, own } = remembered();
  const values = { ...own[key], ...Object.fromEntries(sharedAmong(names).map((it) => [it, shared[it]])) };
  if (names.includes("as_of")) values.as_of = shared.until && shifted(shared.until, -1);
  return address(`#${key}`, values);
}

/** Of a question about one thing, in the period now in use. @param {string} key @param {Row} query */
export function addressInPeriod(key, query) {
  const { since, until } = remembered().shared;
  return address(`#${key}`, { since, until, ...query });
}
