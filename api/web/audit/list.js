// A question whose answer is one of the lists under /v1/audit.

import { totalledSheet } from "./totals.js";

/** @typedef {import("./question.js").Question} Question */

/**
 * @typedef {object} Terms
 * @property {Record<string, (row: Row, staff: Staff) => Child>} columns
 * @property {(page: Row, reading: Reading, staff: Staff) => Promise<Child>} [above]
 * @property {boolean} [newestFirst]
 * @property {string[]} [formats] In which it can be exported.
 */

/** @param {string} route @param {Omit<Question, "answer"> & Pick<import("./totals.js").Listing, "totals" | "none" | "pin"> & Terms} terms @returns {Question} */
export const list = (route, { columns, totals, none, pin, above, newestFirst = false, formats = ["csv"], ...question }) => ({
  ...question,
  exported: { path: `/v1/audit/${route}`, formats },
  answer(reading, staff) {
    const cells = Object.entries(columns).map(([heading, cell]) => [heading, (/** @type {Row} */ row) => cell(row, staff)]);
    const pageQuery = newestFirst ? { order: "newest" } : {};
    return totalledSheet(`/v1/audit/${route}`, reading, { columns: Object.fromEntries(cells), totals, none, pin, pageQuery, isReport: question.isReport, above: (page) => above?.(page, reading, staff) });
  },
});
