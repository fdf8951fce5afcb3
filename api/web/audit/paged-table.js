// A list's rows, 25 at a time, under totals that say which rows they are of. The address keeps how many are shown.

import { badge } from "../lib/badges.js";
import { dataTable } from "../lib/data-table.js";
import { fill, h, muted } from "../lib/dom.js";
import { cash, count } from "../lib/format.js";
import { button } from "../lib/forms.js";
import { read } from "../lib/http.js";
import { amendAddress, parseAddress } from "./view-state.js";

const SHOWN_AT_ONCE = 25;
const READ_AT_ONCE = 1000;
const MAX_ROWS = 100_000;

/**
 * @typedef {object} Listing
 * @property {Columns} columns
 * @property {(rows: Row[], query: Row) => string} [totals]
 * @property {string} [none] What to say if there is no row.
 * @property {Row} [pageQuery] Parameters in which the pages differ from an export. A null leaves one out.
 * @property {(page: Row, query: Row) => Row} [pin] The parameters that keep out whatever comes after the first page was read.
 * @property {(page: Row) => Promise<Child>} [above] What else to show, given the first page.
 * @property {(rows: Row[]) => void} [onRowsShown]
 * @property {boolean} [isReport] `ceelo report` can compute it too.
 */

/** @param {Row[]} rows @param {string} column */
export const sum = (rows, column) => rows.reduce((total, row) => total + row[column], 0);

const PROVISIONAL = "The period has not ended, so these figures can still change.";

/** What ties a list to the signed log. @param {Row} page @param {boolean} isReport */
const stampOf = ({ size, root }, isReport) => root && h("p", { id: "stamp", class: "muted" },
  `This is of the log's first ${count(size, "event")}, whose root is `, h("code", {}, root), ". The root is a hash of them all, which the server signs. ",
  isReport && [h("code", {}, "ceelo report"), " makes the same figures from an export of the log, with ", h("code", { class: "unbroken" }, `--size ${size}`), "."]);

/**
 * The pin goes into `query`, so that later pages and any export are of the same rows.
 * @param {string} path @param {Reading} reading @param {Listing} listing
 */
export async function pagedTable(path, { token, query }, { columns, totals, none = "Nothing matches.", pageQuery, pin = ({ size }) => ({ size }), above, onRowsShown, isReport = false }) {
  const wanted = Math.min(Math.max(parseInt(parseAddress().given.rows) || 0, SHOWN_AT_ONCE), READ_AT_ONCE);
  /** @param {string | null} cursor @param {number} shownOfIt */
  const readPage = (cursor, shownOfIt) => read(path, { token, query: { ...query, ...pageQuery, cursor, limit: totals ? READ_AT_ONCE : shownOfIt } });
  const first = await readPage(null, wanted);
  Object.assign(query, pin(first, query));
  /** @type {Row[]} */
  const rows = [...first.items];
  let cursor = first.next;
  let shown = 0;
  let reading = Promise.resolve();
  const table = dataTable(columns, /** @type {Row[]} */ ([]), Object.keys(columns).length > 2);
  const line = h("p", { id: "totals" });

  function showTotals() {
    const which = cursor ? `Only the first ${cash(rows.length)} rows, of more` : `All ${count(rows.length, "row")}`;
    fill(line, totals && [h("b", {}, `${rows.length === 1 ? "One row" : which}: `), totals(rows, query)]);
    addUp.hidden = !totals || !cursor;
  }
  async function readOn() {
    if (!cursor) return;
    const page = await readPage(cursor, SHOWN_AT_ONCE);
    rows.push(...page.items);
    cursor = page.next;
    showTotals();
  }
  /** Reads one page at a time, or two buttons would read the same page. */
  const readNext = () => (reading = reading.then(readOn, readOn));

  /** @param {number} howMany */
  function show(howMany) {
    table.add(rows.slice(shown, shown + howMany));
    shown = Math.min(rows.length, shown + howMany);
    more.hidden = shown === rows.length && !cursor;
  }
  async function showMore() {
    if (shown === rows.length) await readNext();
    if (!table.isConnected) return;
    show(SHOWN_AT_ONCE);
    amendAddress({ rows: shown });
    onRowsShown?.(rows.slice(0, shown));
  }
  async function addUpTheRest() {
    while (cursor && rows.length < MAX_ROWS && line.isConnected) await readNext();
    if (cursor) throw new Error(`This page adds up at most ${cash(MAX_ROWS)} rows. Narrow the filters, or export the list.`);
  }
  const [more, addUp] = [button("More", showMore), button("Add up the rest", addUpTheRest)];
  if (rows.length) showTotals();
  show(wanted);
  onRowsShown?.(rows.slice(0, shown));
  return [
    first.provisional && h("p", { id: "provisional" }, badge("Provisional", "doubt"), " ", PROVISIONAL),
    await above?.(first),
    rows.length ? [totals && h("div", { class: "totals" }, line, addUp), table, more] : muted(none),
    stampOf(first, isReport),
  ];
}
