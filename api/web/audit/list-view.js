// A query view that shows one of the lists under /v1/audit.

import { pagedTable } from "./paged-table.js";

/** @typedef {import("./query-view.js").QueryView} QueryView */

/**
 * @typedef {object} Terms
 * @property {Record<string, (row: Row, staff: Staff) => Child>} columns
 * @property {(page: Row, reading: Reading, staff: Staff) => Promise<Child>} [above]
 * @property {boolean} [newestFirst]
 * @property {string[]} [formats] The formats in which the list can be exported.
 */

/** @param {string} route @param {Omit<QueryView, "answer"> & Pick<import("./paged-table.js").Listing, "totals" | "none" | "pin"> & Terms} terms @returns {QueryView} */
export const listView = (route, { columns, totals, none, pin, above, newestFirst = false, formats = ["csv"], ...definition }) => ({
  ...definition,
  exported: { path: `/v1/audit/${route}`, formats },
  answer(reading, staff) {
    const cells = Object.entries(columns).map(([heading, cell]) => [heading, (/** @type {Row} */ row) => cell(row, staff)]);
    const pageQuery = newestFirst ? { order: "newest" } : {};
    return pagedTable(`/v1/audit/${route}`, reading, { columns: Object.fromEntries(cells), totals, none, pin, pageQuery, isReport: definition.isReport, above: (page) => above?.(page, reading, staff) });
  },
});
