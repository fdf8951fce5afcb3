// Tables of rows, and of the API's paged lists.

import { read } from "./client.js";
import { fill, h, muted } from "./dom.js";
import { action } from "./forms.js";

/** `columns` maps each heading to its cell. A heading that begins with # is of figures. */
export function sheet(columns, rows, broad = Object.keys(columns).length > 5) {
  const specs = Object.entries(columns).map(([heading, cell]) => ({
    label: heading.replace(/^#/, ""),
    kind: heading.startsWith("#") && "figure",
    cell,
  }));
  const line = (row) =>
    h("tr", {}, specs.map(({ label, kind, cell }) => h("td", { class: kind, "data-label": label }, cell(row))));
  const body = h("tbody", {}, rows.map(line));
  const head = h("thead", {}, h("tr", {}, specs.map(({ label, kind }) => h("th", { class: kind }, label))));
  const element = h("div", { class: broad ? "sheet broad" : "sheet", tabindex: 0 }, h("table", {}, head, body));
  return Object.assign(element, { add: (more) => body.append(...more.map(line)) });
}

/** The first page of a list, drawn by `show`, and a button for each page after it. */
export async function paged(path, { query, ...options }, show, none) {
  const pageAfter = (cursor) => read(path, { ...options, query: { ...query, cursor } });
  let { items, next } = await pageAfter(null);
  if (!items.length) return muted(none);
  const shown = show(items);
  const more = h("div");
  async function showMore() {
    ({ items, next } = await pageAfter(next));
    shown.add(items);
    if (!next) fill(more);
  }
  return h("div", { class: "stack" }, shown, next && fill(more, action("More", showMore, { quiet: true })));
}

export const pagedSheet = (path, options, columns, none, broad) =>
  paged(path, options, (rows) => sheet(columns, rows, broad), none);

export function cards(card, rows) {
  const element = h("div", { class: "stack" }, rows.map(card));
  return Object.assign(element, { add: (more) => element.append(...more.map(card)) });
}
