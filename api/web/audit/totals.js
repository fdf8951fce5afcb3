// A list's rows, 25 at a time, under totals that say which rows they are of.

import { fill, h, muted } from "../lib/dom.js";
import { button } from "../lib/forms.js";
import { read } from "../lib/http.js";
import { sheet } from "../lib/sheet.js";
import { cash, count } from "../lib/words.js";

const SHOWN_AT_ONCE = 25;
const READ_AT_ONCE = 1000;
const MOST_ROWS = 100_000;

/** @typedef {(rows: Row[], query: Row) => string} Totals */

/** @param {Row[]} rows @param {string} column */
export const sum = (rows, column) => rows.reduce((total, row) => total + row[column], 0);

/** What ties a report to the signed log. @param {Row} page */
const stampOf = ({ size, root, provisional }) => [
  provisional && [h("b", {}, "Provisional: "), "the period has not ended. "],
  `This is of the log's first ${count(size, "event")}, whose root is `, h("code", {}, root), ". The root is a hash of them all, which the server signs. ",
  h("code", {}, "ceelo report"), " makes the same figures from an export of the log, with ", h("code", { class: "unbroken" }, `--size ${size}`), ".",
];

/**
 * If the first page says which size of the log it is of, that goes into `query`, so that all else that is read is of the same.
 * @param {string} path @param {Reading} reading @param {{columns: Columns, totals?: Totals, order: string | null}} list
 */
export async function totalledSheet(path, { token, query }, { columns, totals, order }) {
  /** @type {Row[]} */
  const rows = [];
  /** @type {string | null} */
  let cursor = null;
  let shown = 0;
  let reading = Promise.resolve();
  const table = sheet(columns, /** @type {Row[]} */ ([]), Object.keys(columns).length > 3);
  const line = h("p", { id: "totals" });
  const stamp = h("p", { id: "stamp", class: "muted" });

  async function readPage() {
    if (rows.length && !cursor) return;
    const page = await read(path, { token, query: { ...query, order, cursor, limit: totals ? READ_AT_ONCE : SHOWN_AT_ONCE } });
    if (page.root) {
      query.size = page.size;
      fill(stamp, stampOf(page));
    }
    rows.push(...page.items);
    cursor = page.next;
    const which = cursor ? `Only the first ${cash(rows.length)} rows, of more` : `All ${count(rows.length, "row")}`;
    fill(line, totals && [h("b", {}, `${rows.length === 1 ? "One row" : which}: `), totals(rows, query)]);
    addUp.hidden = !totals || !cursor;
  }
  /** One at a time, or two buttons would read the same page. */
  const readNext = () => (reading = reading.then(readPage, readPage));

  async function showMore() {
    if (shown === rows.length) await readNext();
    table.add(rows.slice(shown, shown + SHOWN_AT_ONCE));
    shown = Math.min(rows.length, shown + SHOWN_AT_ONCE);
    more.hidden = shown === rows.length && !cursor;
  }
  async function addUpTheRest() {
    while (cursor && rows.length < MOST_ROWS && line.isConnected) await readNext();
    if (cursor) throw new Error(`This page adds up at most ${cash(MOST_ROWS)} rows. Narrow the filters, or export the list.`);
  }
  const [more, addUp] = [button("More", showMore), button("Add up the rest", addUpTheRest)];
  await showMore();
  return [rows.length ? [line, addUp, table, more] : muted("Nothing matches."), stamp];
}
