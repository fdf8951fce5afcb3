// A player's one secret for sealed matches. It leaves this browser only in their sign-in link.
// It outlasts a sign-out and a replaced token, since a seat in play may depend on it.

import { is32Bytes, random } from "../client/src/bytes.js";
import { browserStore, storeOrThrow } from "../lib/storage.js";

/** @param {string} player */
const secretKey = (player) => `ceelo.secret.${player}`;
/** @param {string} player */
const usedKey = (player) => `ceelo.secret-used.${player}`;
/** @param {string} player */
const savedKey = (player) => `ceelo.secret-saved.${player}`;
/** The storage key that says why a sign-in came without the secret. @param {string} player */
export const missingCauseKey = (player) => `ceelo.secret-missing.${player}`;

/** @param {string} player */
export const storedSecret = (player) => browserStore.get(secretKey(player));

/** Returns the player's secret, and creates it on first use. @param {string} player */
export function secretOf(player) {
  if (!is32Bytes(storedSecret(player))) storeOrThrow(secretKey(player), random() + random());
  return storedSecret(player);
}

/** @param {string} player */
export const markAsUsed = (player) => storeOrThrow(usedKey(player), "true");
/** @param {string} player */
const isUsed = (player) => Boolean(browserStore.get(usedKey(player)));
/** Notes that a sign-in link holds the secret too. @param {string} player */
export const markAsSaved = (player) => browserStore.set(savedKey(player), "true");
/** @param {string} player */
export const markAsUnsaved = (player) => browserStore.set(savedKey(player), null);
/** Whether the secret has sealed a seat, and may exist in this browser only. @param {string} player */
export const isSecretAtRisk = (player) => isUsed(player) && !browserStore.get(savedKey(player));

/** @param {string} player */
export function forgetSecret(player) {
  for (const keyOf of [secretKey, usedKey, savedKey, missingCauseKey]) browserStore.set(keyOf(player), null);
}

/**
 * Stores the secret from a sign-in link. A secret that has sealed a seat is replaced only if the player agrees.
 * @param {string} player @param {string} secret
 */
export function adoptSecret(player, secret) {
  const question = "This link holds another secret for sealed matches than this browser has used. Take the link's? You could then not play on here at a sealed table where you sit under the old one.";
  if (secret !== storedSecret(player)) {
    if (isUsed(player) && !confirm(question)) return;
    forgetSecret(player);
    storeOrThrow(secretKey(player), secret);
  }
  markAsSaved(player);
}
