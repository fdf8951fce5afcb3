// What a page shows lives in its address, so that Back, a reload and a link all find it again.

import { h } from "./dom.js";

/** The path under which the server is hosted, with no final slash. It is usually empty. */
export const ROOT = new URL("../..", import.meta.url).pathname.slice(0, -1);

/** This page's path, as the server's routes write it. */
export const here = () => location.pathname.slice(ROOT.length) || "/";

/** Adds a query to the path, without the values that are null or empty. @param {string} path @param {Row} query */
export function address(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

/** The address of one of the server's routes. @param {string} path @param {Row} [query] */
export const onSite = (path, query) => ROOT + address(path, query);

export const parameters = (query = location.search) => Object.fromEntries(new URLSearchParams(query));

/** @param {string} match @param {Row} [query] */
export const tableAddress = (match, query) => onSite(`/matches/${match}`, query);

/** @param {string} match @param {Row} [query] */
export const replayAddress = (match, query) => onSite(`/matches/${match}/replay`, query);

/** @param {string} tournament */
export const tournamentAddress = (tournament) => onSite(`/tournaments/${tournament}`);

/** The address of a view of the desk, such as `ledger` or `players/ID`. @param {string} view @param {Row} [query] */
export const deskAddress = (view, query) => address(`${here() === "/audit" ? "" : onSite("/audit")}#${view}`, query);

/** The page of the match or the tournament behind a row of the books, if it has one. @param {Row} row */
export function causeOf(row) {
  const pool = [row.from, row.to].find((account) => account?.startsWith("pool:"));
  if (pool) return tournamentAddress(pool.slice("pool:".length));
  return row.match ? replayAddress(row.match, { version: row.version }) : null;
}

/** The address of one of the player's own disputes. @param {string} dispute */
export const disputeAddress = (dispute) => onSite(`/disputes#${dispute}`);

/** The token is in the fragment, which a browser never sends to a server. @param {string} token @param {string} [secret] */
export const signInAddress = (token, secret) => `${location.origin}${ROOT}/#code=${token}${secret ? `&secret=${secret}` : ""}`;

let rewriting = 0;

/** Browsers refuse many changes in a row, so only the last of a burst is made. @param {string} url */
export function rewriteAddress(url) {
  clearTimeout(rewriting);
  rewriting = setTimeout(() => history.replaceState(null, "", url), 120);
}

/** Opens another page. The promise stays pending meanwhile, so the form that asked takes no more presses. @param {string} url */
export async function goTo(url) {
  location.assign(url);
  await untilStillHere();
  return h("a", { href: url }, "That is done. Go there.");
}

/** Works like `goTo`, for a step after which nothing is done yet. With `replace`, Back skips this page. @param {string} url */
export function leaveFor(url, { replace = false } = {}) {
  if (replace) location.replace(url);
  else location.assign(url);
  return untilStillHere();
}

export function reload() {
  location.reload();
  return untilStillHere();
}

/** Resolves when Back shows this page again, or when the next page was stopped or is very slow. @returns {Promise<void>} */
const untilStillHere = () =>
  new Promise((resume) => {
    addEventListener("pageshow", () => resume(), { once: true });
    setTimeout(resume, 8000);
  });
