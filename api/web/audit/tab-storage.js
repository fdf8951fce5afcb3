// What the desk remembers in this tab, such as drafts and filters. It all belongs to one member of staff.

import { tabStore } from "../lib/storage.js";

const PREFIX = "ceelo.desk.";
let ownPrefix = "";

/** Erases whatever anyone else left in this tab. @param {Staff | null} staff Null if nobody is signed in. */
export function openTabStorage(staff) {
  ownPrefix = `${PREFIX}${staff?.id}.`;
  const others = tabStore.keys().filter((key) => key.startsWith(PREFIX) && !key.startsWith(ownPrefix));
  for (const key of others) tabStore.set(key, null);
}

/** Returns null if nothing is stored. @param {string} key @returns {any} */
export const loadFromTab = (key) => JSON.parse(tabStore.get(ownPrefix + key));

/** Null removes the key. @param {string} key @param {unknown} value */
export const saveInTab = (key, value) => tabStore.set(ownPrefix + key, value === null ? null : JSON.stringify(value));
