// Derives a player's signing key and hash chains from their secret, exactly as the Python client does.

import { bytesOf, hexOf, keyedBy, roundsBack, utf8 } from "../bytes.js";

/** @import { Match } from "../index.js" */

// WebCrypto takes an Ed25519 private key only inside a PKCS #8 structure.
const PKCS8_HEAD = "302e020100300506032b657004220420";

/** @param {string} match @param {number} round @param {string} action @param {string} terms */
export const statement = (match, round, action, terms) => `ceelo/1|${match}|${round}|${action}|${terms}`;

/** @param {string} secret @param {string} player */
export async function keysOf(secret, player) {
  const derived = await keyedBy(secret);
  const privateKey = await crypto.subtle.importKey("pkcs8", bytesOf(PKCS8_HEAD + (await derived(`key|${player}`))), "Ed25519", true, ["sign"]);
  const { x = "" } = await crypto.subtle.exportKey("jwk", privateKey);
  const raw = Uint8Array.from(atob(x.replaceAll("-", "+").replaceAll("_", "/")), (it) => it.charCodeAt(0));
  const publicKey = await crypto.subtle.importKey("raw", raw, "Ed25519", false, ["verify"]);
  return {
    key: hexOf(raw),
    /** Returns the round's link. The link of round 0 is the chain that a seal publishes. @param {Match} match @param {string} seed @param {number} round */
    async link({ id, options: { rounds }, digest }, seed, round) {
      return roundsBack(await derived(`chain|${id}|${rounds}|${seed}|${digest}`), rounds - round);
    },
    /** @param {string} said */
    sign: async (said) => hexOf(await crypto.subtle.sign("Ed25519", privateKey, utf8(said))),
    /** @param {string} said @param {string} signature */
    hasSigned: (said, signature) => crypto.subtle.verify("Ed25519", publicKey, bytesOf(signature), utf8(said)),
  };
}
