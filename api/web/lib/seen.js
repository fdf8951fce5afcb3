// The recent matches whose table this browser has shown its player, each with the version up to which they saw everything.

import { inBrowser } from "./kept.js";

const KEY = "ceelo.seen";
export const MOST_SEEN_MATCHES = 20;

/** @returns {Record<string, number>} By the match's id. */
export const seenVersions = () => JSON.parse(inBrowser.get(KEY) ?? "{}");

/** @param {string} match @param {number} version */
export function keepSeenVersion(match, version) {
  const others = Object.entries(seenVersions()).filter(([id]) => id !== match);
  inBrowser.set(KEY, JSON.stringify(Object.fromEntries([...others, [match, version]].slice(-MOST_SEEN_MATCHES))));
}

/** Notes that the player sits at the table, so that its end is news if they miss it. @param {string} match */
export function noteSeat(match) {
  if (!(match in seenVersions())) keepSeenVersion(match, 0);
}

export const forgetSeenVersions = () => inBrowser.set(KEY, null);
