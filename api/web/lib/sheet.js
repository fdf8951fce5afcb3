// Tables of rows, and lists that grow by a button.

import { fill, h, muted, refill } from "./dom.js";
import { keepFresh } from "./fresh.js";

const MORE_ROWS = 20;
const LONGEST_FIGURE = "+99,999".length;

/** @template T @param {Columns<T>} columns @param {T[]} rows */
export function sheet(columns, rows, broad = Object.keys(columns).length > 5) {
  const specs = Object.entries(columns).map(([heading, cell]) => ({
    label: heading.replace(/^[#*]/, ""),
    kind: { "#": "figure", "*": "prose" }[heading[0]],
    cell,
  }));
  /** @param {T} row */
  const line = (row) => h("tr", {}, specs.map(({ label, kind, cell }) => h("td", { class: kind, "data-label": label }, cell(row))));
  const body = h("tbody", {}, rows.map(line));
  const head = h("thead", {}, h("tr", {}, specs.map(({ label, kind }) => h("th", { class: kind }, label))));
  // On a phone, long figures would push the last column out of sight.
  broad ||= [...body.querySelectorAll(".figure")].some((cell) => cell.textContent.length > LONGEST_FIGURE);
  const element = h("div", { class: broad ? "sheet broad" : "sheet", tabindex: 0 }, h("table", {}, head, body));
  return Object.assign(element, { add: (/** @type {T[]} */ more) => body.append(...more.map(line)) });
}

/**
 * A list that stays current, however far it has been opened. Gives the function that reads it again.
 * @template T
 * @param {HTMLElement} container
 * @param {{first: number, load: (count: number) => Promise<{items: T[], hasMore: boolean}>, draw: (rows: T[]) => Child}} list
 * @param {import("./fresh.js").Freshness} freshness
 */
export function liveList(container, { first, load, draw }, freshness) {
  let count = first;
  const rows = h("div", {}, muted("Loading…"));
  const trouble = h("p", { class: "refusal" });
  const more = h("button", { class: "quiet", hidden: true, onclick: showMore }, "More");
  async function refresh() {
    const { items, hasMore } = await load(count);
    refill(rows, draw(items));
    more.hidden = !hasMore;
  }
  function showMore() {
    count += MORE_ROWS;
    again();
  }
  fill(container, h("div", { class: "stack" }, trouble, rows, more));
  const again = keepFresh(refresh, { ...freshness, onTrouble: (text) => refill(trouble, text) });
  return again;
}

/**
 * A short list that stays current. A row is drawn once, so a refresh leaves its form and the focus alone.
 * @template {{id: string}} T
 * @param {string} id The list's own. @param {() => Promise<T[]>} load @param {(row: T) => HTMLElement} draw @param {RegExp} on The events that outdate it.
 */
export function liveRows(id, load, draw, on) {
  const [list, trouble] = [h("ul", { id, class: "matches" }), h("p", { class: "refusal" })];
  /** @type {Map<string, HTMLElement>} */
  const drawn = new Map();
  async function refresh() {
    const rows = await load();
    for (const [key, element] of drawn) if (!rows.some((row) => row.id === key)) element.remove();
    for (const row of rows) if (!drawn.has(row.id)) drawn.set(row.id, list.appendChild(draw(row)));
  }
  keepFresh(refresh, { on, seconds: 600, gap: 300, onTrouble: (text) => refill(trouble, text) });
  return [trouble, list];
}
