// The client's signer, with the pages' place for secrets and the pages' words for its refusals.

import { is32Bytes, random } from "../client/src/bytes.js";
import { CeeloError, NotSigned } from "../client/src/errors.js";
import { BrowserVault } from "../client/src/sealed/browser-vault.js";
import { keysOf } from "../client/src/sealed/keys.js";
import { Signer } from "../client/src/sealed/signer.js";
import { cash } from "../lib/format.js";
import { read } from "../lib/http.js";
import { movedOn } from "../lib/refusals.js";
import { seatOf } from "../lib/seats.js";
import { markAsUsed, secretOf, storedSecret } from "./secret.js";

const NO_SECRET = "This browser cannot play your seat: it lacks the secret with which you sealed it. Play where you sat down, or open the sign-in link from there in this browser.";

export const SEALED_WARNING = "Stay on the table's page: if it is closed or your connection is lost, you are out of the match, and may forfeit one round.";

/** The records are in IndexedDB. The secret is in localStorage, where the sign-in link finds it. */
class PageVault extends BrowserVault {
  /** @param {string} player */
  async secretOf(player) {
    return is32Bytes(storedSecret(player)) ? storedSecret(player) : undefined;
  }

  /** @param {string} player */
  async keepSecret(player) {
    return secretOf(player);
  }

  /** @type {BrowserVault["record"]} */
  async record(player, match, signed, check) {
    markAsUsed(player);
    return super.record(player, match, signed, check);
  }
}

const vault = new PageVault();
const signer = new Signer(vault);

/** Why this browser cannot play sealed matches, or null if it can. */
export async function whatIsLacking() {
  const cannot = "This browser cannot play at a sealed table";
  if (!crypto.subtle) return `${cannot}: it withholds its cryptography from pages served over plain HTTP. Use HTTPS, or “ceelo play” in a terminal.`;
  /** @param {Promise<unknown>} trial */
  const works = (trial) => trial.then(() => true, () => false);
  if (!(await works(keysOf(random(), "")))) return `${cannot}: it lacks Ed25519 signatures. Use a newer one, or “ceelo play” in a terminal.`;
  if (!(await works(vault.digestOf("", "")))) return `${cannot}: it does not let the page store what you sign. Allow this site's data.`;
  return null;
}

/** Why this browser cannot sign for the player's seat, or null if it can. @param {Match} match @param {Player} me */
export const whyNotMySeat = (match, me) => signer.keysOfSeat(me.id, seatOf(match, me).key).then(() => /** @type {null} */ (null), (error) => reworded(error).message);

/**
 * The seed of a join or a start and, at a sealed table, its seal.
 * @param {Match} match @param {Player} me @param {string} [invite] @returns {Promise<Row>}
 */
export async function seatingFields(match, me, invite) {
  try {
    return await signer.forSitting(match, me.id, readerFor(me), invite);
  } catch (error) {
    throw reworded(error);
  }
}

/**
 * What the move that is due must carry, beside a bet's amount.
 * @param {Match} match @param {Player} me @param {number} [amount] @returns {Promise<Row>}
 */
export const proofOfMove = (match, me, amount) => signer.forMove(match, me.id, readerFor(me), amount).catch((error) => Promise.reject(reworded(error)));

/** @param {Player} me */
const readerFor = ({ token }) => (/** @type {string} */ path, /** @type {Row} */ query) => read(path, { token, query });

/** @param {Error} error */
function reworded(error) {
  if (!(error instanceof CeeloError)) return error;
  if (error.code === "stale_version") return movedOn();
  if (error.code === "no_secret") return new Error(NO_SECRET);
  if (error.code === "unusable") return new Error("Nothing was signed, since this browser could not store a record of it. Is its disk full?");
  if (error instanceof NotSigned && error.code === "already_signed") {
    return new Error(`You have signed for ${cash(error.amount)} CC in this round, and the server may hold that signature. Only that amount can be sent again.`);
  }
  return error;
}
