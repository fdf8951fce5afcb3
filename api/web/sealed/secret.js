// A player's one secret for sealed matches. It leaves this browser only in their sign-in link.
// It outlasts a sign-out and a replaced token, since a seat in play may depend on it.

import { random } from "../lib/http.js";
import { inBrowser, mustKeep } from "../lib/kept.js";

/** @param {string} player */
const placeOf = (player) => `ceelo.secret.${player}`;
/** @param {string} player */
const markOf = (player) => `ceelo.secret-used.${player}`;

/** @param {string | null | undefined} text */
export const isSecret = (text) => /^[0-9a-f]{64}$/.test(text ?? "");

/** @param {string} player */
export const keptSecret = (player) => inBrowser.get(placeOf(player));

/** Made when it is first asked for. @param {string} player */
export function secretOf(player) {
  if (!isSecret(keptSecret(player))) mustKeep(placeOf(player), random() + random());
  return keptSecret(player);
}

/** @param {string} player */
export const markAsUsed = (player) => mustKeep(markOf(player), "true");

/** Takes the one of a sign-in link. One that has sealed a seat goes only on the player's word. @param {string} player @param {string} secret */
export function adoptSecret(player, secret) {
  if (secret === keptSecret(player)) return;
  const question = "This link holds another secret for sealed matches than this browser has used. Take the link's? You could then not play on here at a sealed table where you sit under the old one.";
  if (inBrowser.get(markOf(player)) && !confirm(question)) return;
  mustKeep(placeOf(player), secret);
  inBrowser.set(markOf(player), null);
}
