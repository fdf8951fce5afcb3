// Requests to the public API. Each has a time limit. Commands go through acts.js.

import { onSite } from "./address.js";
import { hexOf } from "./bytes.js";
import { h } from "./dom.js";
import { isId } from "./ids.js";
import { Mistake, Refusal, problemOf, unanswered } from "./refusals.js";
import { setLogTime } from "./time.js";
import { isolated } from "./words.js";

const CUT_SHORT = /\nEXPORT CUT SHORT, FETCH IT AGAIN: ([^\r\n]*)\n$/;

/** How long the server may stay silent. It lets some reads wait 30 s for their turn. @param {string} path */
function patienceSeconds(path) {
  if (path.startsWith("/v1/audit/")) return 120;
  // The server may have to wait for an identity provider.
  if (/^\/(browser\/(authorization|id-token)|v1\/(sessions|me\/identities))$/.test(path)) return 20;
  return /\/(disputes(\/[^/]+)?|replay|bundle|dice|settlements|export)$/.test(path) ? 40 : 7;
}

/** 32 hex digits. Unlike randomUUID, this works over plain HTTP. */
export const random = () => hexOf(crypto.getRandomValues(new Uint8Array(16)));

/** @param {string} url @param {RequestInit} request @param {number} silenceMilliseconds */
async function fetchWhole(url, request, silenceMilliseconds) {
  const abort = new AbortController();
  const watch = () => setTimeout(() => abort.abort(), silenceMilliseconds);
  let watchdog = watch();
  try {
    const response = await fetch(url, { ...request, cache: "no-store", signal: abort.signal });
    setLogTime(response.headers.get("Ceelo-Time"));
    const reader = response.body.getReader();
    const pieces = [];
    for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
      clearTimeout(watchdog);
      watchdog = watch();
      pieces.push(piece.value);
    }
    return { response, body: new Blob(pieces) };
  } catch {
    throw unanswered();
  } finally {
    clearTimeout(watchdog);
  }
}

/** @param {Blob} body */
const parsed = (body) => body.text().then(JSON.parse).catch(() => Promise.reject(unanswered()));

/** The whole body of a success. @param {string} path @param {Reading & RequestInit} options */
export async function readBlob(path, { token, query, headers, ...request } = {}) {
  if (token && !/^[\w.-]+$/.test(token)) throw new Refusal({ status: 401, code: "invalid_token", detail: "" });
  const all = { ...headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const { response, body } = await fetchWhole(onSite(path, query), { ...request, headers: all }, 1000 * patienceSeconds(path));
  if (response.ok) return body;
  if (response.headers.get("Content-Type")?.startsWith("application/problem+json")) throw new Refusal(await parsed(body));
  throw unanswered(`The server cannot be reached: something on the way answered ${response.status}.`);
}

/** @param {string} path @param {Reading & RequestInit} [options] @returns {Promise<any>} */
export const read = async (path, options) => parsed(await readBlob(path, options));

/** The first `count` rows of a list, and whether it has more. @param {string} path @param {Reading} reading @param {number} count */
export async function firstRows(path, { token, query }, count) {
  const items = [];
  let cursor = null;
  do {
    const page = await read(path, { token, query: { ...query, cursor, limit: Math.min(1000, count - items.length) } });
    items.push(...page.items);
    cursor = page.next;
  } while (cursor && items.length < count);
  return { items, hasMore: Boolean(cursor) };
}

/** Hands the browser a file. @param {Blob | string} body @param {string} filename */
export function save(body, filename) {
  const url = URL.createObjectURL(new Blob([body], { type: "application/octet-stream" }));
  h("a", { href: url, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
  return `Saved as ${filename}.`;
}

/** A plain link could not carry the token, or tell a whole file from part of one. @param {string} path @param {string} filename @param {Reading} reading */
export async function download(path, filename, reading) {
  const body = await readBlob(path, reading).catch((error) => Promise.reject(new Error(`Nothing was saved. ${error.message}`)));
  const cut = CUT_SHORT.exec(await body.slice(-2000).text());
  if (cut) throw new Error(`The export was cut short, so nothing was saved. Try again. ${cut[1]}`);
  return save(body, filename);
}

/** As `read`, but gives undefined if there is no such thing. @param {string} path @param {Reading} [reading] @returns {Promise<any>} */
export const readIfThere = (path, reading) => read(path, reading).catch((error) => (problemOf(error)?.status === 404 ? undefined : Promise.reject(error)));

/** @param {string} typed A whole name, or an id. @returns {Promise<{id: string, name: string} | undefined>} */
export async function findPlayer(typed) {
  if (isId(typed)) return readIfThere(`/v1/players/${typed}`);
  return typed.length > 200 ? undefined : (await read("/v1/players", { query: { name: typed } })).items[0];
}

/** @param {string} name @param {string} field The box in which it was typed. */
export async function playerCalled(name, field) {
  const player = await findPlayer(name);
  if (!player) throw new Mistake({ [field]: isId(name) ? "No player has that id." : `No player is called “${isolated(name)}”.` });
  return player;
}
