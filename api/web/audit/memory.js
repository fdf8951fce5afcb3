// What the desk remembers in this tab, such as drafts and filters. It all belongs to one member of staff.

import { inTab } from "../lib/kept.js";

const PREFIX = "ceelo.desk.";
let ownPrefix = "";

/** Erases whatever anyone else left in this tab. @param {Staff | null} staff Null if nobody is signed in. */
export function openMemory(staff) {
  ownPrefix = `${PREFIX}${staff?.id}.`;
  const others = inTab.keys().filter((key) => key.startsWith(PREFIX) && !key.startsWith(ownPrefix));
  for (const key of others) inTab.set(key, null);
}

/** Gives null if nothing is kept. @param {string} key @returns {any} */
export const recall = (key) => JSON.parse(inTab.get(ownPrefix + key));

/** Null removes it. @param {string} key @param {unknown} value */
export const memorize = (key, value) => inTab.set(ownPrefix + key, value === null ? null : JSON.stringify(value));
