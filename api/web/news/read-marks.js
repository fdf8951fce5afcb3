// Which news the player has read. The browser keeps this, so every tab agrees, but another device does not.

import { inBrowser, storageKey } from "../lib/kept.js";

const KEY = "ceelo.news-read";
const MOST_KEPT = 1000;

/** @param {Player} me @returns {string[]} The ids of the items. */
export function readMarks(me) {
  const kept = JSON.parse(inBrowser.get(KEY));
  return kept?.player === me.id ? kept.ids : [];
}

/** @param {Player} me @param {string[]} ids */
export function markAsRead(me, ids) {
  inBrowser.set(KEY, JSON.stringify({ player: me.id, ids: [...new Set([...readMarks(me), ...ids])].slice(-MOST_KEPT) }));
}

export const forgetReadMarks = () => inBrowser.set(KEY, null);

/** @param {() => void} listener */
export const onReadInAnotherTab = (listener) => addEventListener("storage", ({ key }) => key === storageKey(KEY) && listener());
