// Lists that stay current.

import { fill, h, muted, refill } from "./dom.js";
import { autoRefresh } from "./refresh.js";

const MORE_ROWS = 20;

/**
 * A list that stays current, however far it has been opened. Returns the function that reads it again.
 * @template T
 * @param {HTMLElement} container
 * @param {{first: number, load: (count: number) => Promise<{items: T[], hasMore: boolean}>, draw: (rows: T[]) => Child}} list
 * @param {import("./refresh.js").RefreshOptions} refreshOptions
 */
export function liveList(container, { first, load, draw }, refreshOptions) {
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
  const again = autoRefresh(refresh, { ...refreshOptions, onTrouble: (text) => refill(trouble, text) });
  return again;
}

/**
 * A short list that stays current. A row is drawn once, so a refresh leaves its form and the focus alone.
 * @template {{id: string}} T
 * @param {string} id The id of the list's element. @param {() => Promise<T[]>} load @param {(row: T) => HTMLElement} draw @param {RegExp} on The events that outdate it.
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
  autoRefresh(refresh, { on, seconds: 600, gap: 300, onTrouble: (text) => refill(trouble, text) });
  return [trouble, list];
}
