// What a page shows lives in its address, so that Back, a reload and a link all find it again.

import { h } from "./dom.js";

/** Leaves out what is null or empty. @param {string} path @param {Row} query */
export function address(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

export const parameters = (query = location.search) => Object.fromEntries(new URLSearchParams(query));

/** @param {string} match @param {Row} [query] */
export const tableAddress = (match, query) => address(`/matches/${match}`, query);

/** @param {string} match @param {Row} [query] */
export const replayAddress = (match, query) => address(`/matches/${match}/replay`, query);

/** @param {string} tournament */
export const tournamentAddress = (tournament) => `/tournaments/${tournament}`;

/** The page of the match or the tournament behind a row of the books, if it has one. @param {Row} row */
export function causeOf(row) {
  const pool = [row.from, row.to].find((account) => account?.startsWith("pool:"));
  if (pool) return tournamentAddress(pool.slice("pool:".length));
  return row.match ? replayAddress(row.match, { version: row.version }) : null;
}

/** A browser never sends what follows the #. @param {string} token @param {string} [secret] */
export const signInAddress = (token, secret) => `${location.origin}/#code=${token}${secret ? `&secret=${secret}` : ""}`;

let rewriting = 0;

/** Browsers refuse many changes in a row, so only the last of a burst is made. @param {string} url */
export function rewriteAddress(url) {
  clearTimeout(rewriting);
  rewriting = setTimeout(() => history.replaceState(null, "", url), 120);
}

/** Lasts while the next page loads, so the form that asked takes no press meanwhile. @param {string} url */
export async function goTo(url) {
  location.assign(url);
  await untilStillHere();
  return h("a", { href: url }, "That is done. Go there.");
}

export function reload() {
  location.reload();
  return untilStillHere();
}

/** Back has shown this page again, or the next was stopped or is very slow. @returns {Promise<void>} */
const untilStillHere = () =>
  new Promise((resume) => {
    addEventListener("pageshow", () => resume(), { once: true });
    setTimeout(resume, 8000);
  });
