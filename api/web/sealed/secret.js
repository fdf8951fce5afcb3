// A player's one secret for sealed matches. It leaves this browser only in their sign-in link.
// It outlasts a sign-out and a replaced token, since a seat in play may depend on it.

import { is32Bytes, random } from "../client/src/bytes.js";
import { inBrowser, mustKeep } from "../lib/kept.js";

/** @param {string} player */
const placeOf = (player) => `ceelo.secret.${player}`;
/** @param {string} player */
const markOf = (player) => `ceelo.secret-used.${player}`;
/** @param {string} player */
const savedMarkOf = (player) => `ceelo.secret-saved.${player}`;
/** The storage key that says why a sign-in came without the secret. @param {string} player */
export const causeOfMissingSecret = (player) => `ceelo.secret-missing.${player}`;

/** @param {string} player */
export const keptSecret = (player) => inBrowser.get(placeOf(player));

/** Made when it is first asked for. @param {string} player */
export function secretOf(player) {
  if (!is32Bytes(keptSecret(player))) mustKeep(placeOf(player), random() + random());
  return keptSecret(player);
}

/** @param {string} player */
export const markAsUsed = (player) => mustKeep(markOf(player), "true");
/** @param {string} player */
export const isUsed = (player) => Boolean(inBrowser.get(markOf(player)));
/** Notes that a sign-in link holds the secret too. @param {string} player */
export const markAsSaved = (player) => inBrowser.set(savedMarkOf(player), "true");
/** @param {string} player */
export const markAsUnsaved = (player) => inBrowser.set(savedMarkOf(player), null);
/** Whether the secret has sealed a seat, and may exist in this browser only. @param {string} player */
export const isSecretAtRisk = (player) => isUsed(player) && !inBrowser.get(savedMarkOf(player));

/** @param {string} player */
export function forgetSecret(player) {
  for (const keyOf of [placeOf, markOf, savedMarkOf, causeOfMissingSecret]) inBrowser.set(keyOf(player), null);
}

/** Takes the one of a sign-in link. One that has sealed a seat goes only on the player's word. @param {string} player @param {string} secret */
export function adoptSecret(player, secret) {
  const question = "This link holds another secret for sealed matches than this browser has used. Take the link's? You could then not play on here at a sealed table where you sit under the old one.";
  if (secret !== keptSecret(player)) {
    if (isUsed(player) && !confirm(question)) return;
    forgetSecret(player);
    mustKeep(placeOf(player), secret);
  }
  markAsSaved(player);
}
