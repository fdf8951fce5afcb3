// A table of rows. On a phone, a broad one becomes a list of cards.

import { h } from "./dom.js";

const LONGEST_FIGURE = "+99,999".length;

/** @template T @param {Columns<T>} columns @param {T[]} rows */
export function dataTable(columns, rows, broad = Object.keys(columns).length > 5) {
  const specs = Object.entries(columns).map(([heading, cell]) => ({
    label: heading.replace(/^[#*]/, ""),
    kind: { "#": "figure", "*": "prose" }[heading[0]],
    cell,
  }));
  /** @param {T} row */
  const tableRow = (row) => h("tr", {}, specs.map(({ label, kind, cell }) => h("td", { class: kind, "data-label": label }, cell(row))));
  const body = h("tbody", {}, rows.map(tableRow));
  const head = h("thead", {}, h("tr", {}, specs.map(({ label, kind }) => h("th", { class: kind }, label))));
  // On a phone, long figures would push the last column out of sight.
  broad ||= [...body.querySelectorAll(".figure")].some((cell) => cell.textContent.length > LONGEST_FIGURE);
  const element = h("div", { class: broad ? "data-table broad" : "data-table", tabindex: 0 }, h("table", {}, head, body));
  return Object.assign(element, { add: (/** @type {T[]} */ more) => body.append(...more.map(tableRow)) });
}
