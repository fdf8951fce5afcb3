// Requests to the public API. The client sends them, and errors get the pages' wording. Commands go through commands.js.

import { isPlain, parseJson, send } from "../client/src/http.js";
import { PAGE_ROWS, pagesOf } from "../client/src/pagination.js";
import { ROOT } from "./address.js";
import { Refusal, problemOf, refusalFor } from "./refusals.js";
import { setLogTime } from "./time.js";

/** @typedef {Omit<import("../client/src/http.js").Request, "path">} RequestOptions */

/** @param {Headers} headers */
const onHeaders = (headers) => setLogTime(headers.get("Ceelo-Time"));
/** @param {unknown} error */
const refuse = (error) => Promise.reject(refusalFor(error));

/**
 * Returns the whole body of a successful response. Empty values are left out of the query.
 * @param {string} path @param {RequestOptions} options
 */
export async function readBlob(path, { query = {}, ...options } = {}) {
  if (options.token && !isPlain(options.token)) throw new Refusal({ status: 401, code: "invalid_token", detail: "" });
  const filled = Object.fromEntries(Object.entries(query).filter(([, value]) => value !== ""));
  return send(ROOT, { ...options, path, query: filled, onHeaders }).catch(refuse);
}

/** @param {string} path @param {RequestOptions} [options] @returns {Promise<any>} */
export const read = async (path, options) => parseJson(await readBlob(path, options)).catch(refuse);

/**
 * The first `count` rows of a list, and whether it has more.
 * @param {string} path @param {Reading} reading @param {number} count
 */
export async function firstRows(path, { token, query }, count) {
  /** @type {any[]} */
  const items = [];
  for await (const page of pagesOf((cursor) => read(path, { token, query: { ...query, cursor, limit: Math.min(PAGE_ROWS, count - items.length) } }))) {
    items.push(...page.items);
    if (items.length >= count) return { items, hasMore: Boolean(page.next) };
  }
  return { items, hasMore: false };
}

/**
 * Works like `firstRows`, for several queries of one list whose rows have `created`. The newest row comes first.
 * @param {string} path @param {string | undefined} token @param {Row[]} queries @param {number} count
 */
export async function newestRows(path, token, queries, count) {
  const pages = await Promise.all(queries.map((query) => firstRows(path, { token, query }, count)));
  // A row that changed between two of the reads can be in both.
  const byId = new Map(pages.flatMap(({ items }) => items).map((row) => [row.id, row]));
  const all = [...byId.values()].sort((a, b) => b.created.localeCompare(a.created));
  return { items: all.slice(0, count), hasMore: all.length > count || pages.some((page) => page.hasMore) };
}

/** Works like `read`, but returns undefined for a 404. @param {string} path @param {Reading} [reading] @returns {Promise<any>} */
export const readIfThere = (path, reading) => read(path, reading).catch((error) => (problemOf(error)?.status === 404 ? undefined : Promise.reject(error)));
