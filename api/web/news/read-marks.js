// Which news the player has read. The browser keeps this, so every tab agrees, but another device does not.

import { browserStore, storageKey } from "../lib/storage.js";

const KEY = "ceelo.news-read";
const MAX_KEPT = 1000;

/** @param {Player} me @returns {string[]} The ids of the items. */
export function readMarks(me) {
  const kept = JSON.parse(browserStore.get(KEY));
  return kept?.player === me.id ? kept.ids : [];
}

/** @param {Player} me @param {string[]} ids */
export function markAsRead(me, ids) {
  browserStore.set(KEY, JSON.stringify({ player: me.id, ids: [...new Set([...readMarks(me), ...ids])].slice(-MAX_KEPT) }));
}

export const forgetReadMarks = () => browserStore.set(KEY, null);

/** @param {() => void} listener */
export const onReadInAnotherTab = (listener) => addEventListener("storage", ({ key }) => key === storageKey(KEY) && listener());
