// The recent matches whose table this browser has shown its player, each with the version up to which they saw everything.

import { browserStore } from "./storage.js";

const KEY = "ceelo.seen";
export const MAX_SEEN_MATCHES = 20;

/** @returns {Record<string, number>} The key is the match's id. */
export const seenVersions = () => JSON.parse(browserStore.get(KEY) ?? "{}");

/** @param {string} match @param {number} version */
export function storeSeenVersion(match, version) {
  const others = Object.entries(seenVersions()).filter(([id]) => id !== match);
  browserStore.set(KEY, JSON.stringify(Object.fromEntries([...others, [match, version]].slice(-MAX_SEEN_MATCHES))));
}

/** Notes that the player sits at the table, so that its end is news if they miss it. @param {string} match */
export function noteSeat(match) {
  if (!(match in seenVersions())) storeSeenVersion(match, 0);
}

export const forgetSeenVersions = () => browserStore.set(KEY, null);
