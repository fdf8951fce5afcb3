// The pages send every command from here, so that each takes effect at most once.
//
// A command is stored with its idempotency key before it is sent, and stays until its outcome is
// known. A retry, a second press and the next page all send it again with that key.

import { random } from "../client/src/bytes.js";
import { retry } from "../client/src/retry.js";
import { read } from "./http.js";
import { warn, withdraw } from "./notices.js";
import { invalidate } from "./refresh.js";
import { Refusal, isTransient, problemOf } from "./refusals.js";
import { retryDelay, withRetries } from "./retry.js";
import { holderOf, isOutdated, reloadAsChanged, storedTokens } from "./session.js";
import { browserStore, storeOrThrow } from "./storage.js";

/**
 * @typedef {object} CommandOptions
 * @property {string} what As in "It is not known yet whether WHAT went through".
 * @property {string} [token]
 * @property {number} [version] The match's version, if the command is meant for that version only.
 * @property {string} [occasion] Tells apart two commands that are alike, such as two rolls.
 * @property {() => void} [onDoubt]
 *
 * @typedef {object} PendingCommand
 * @property {string} key @property {string} what @property {string} holder
 * @property {string} path @property {Row} body @property {number} [version]
 * @property {string} sameness This is equal for two presses that mean the same.
 * @property {number} made @property {number} pressed The times of the first press and of the latest.
 * @property {Problem} [refused] The final refusal, which is stored for another tab that is still retrying.
 */

const PREFIX = "ceelo.act.";
const MAX_PENDING = 20;
const AUTH_TRIES = 4;
const DOUBT_MILLISECONDS = 2000;
// After this time the player may no longer want the command, so it is sent again only if they say so.
const RETRY_MILLISECONDS = 10 * 60_000;
// The server keeps a key for 48 hours.
const KEY_MILLISECONDS = 47 * 3_600_000;

/** A command's outcome is still not known, and the page has stopped retrying it. */
export class OutcomeUnknown extends Error {
  /** @param {PendingCommand} pending @param {string} advice */
  constructor(pending, advice) {
    super(`It is not known whether ${pending.what} went through. ${advice}`);
    this.pending = pending;
  }
}

/** @type {Map<string, Promise<any>>} */
const inFlight = new Map();

/** @param {string} key @returns {PendingCommand | null} */
const storedCommand = (key) => JSON.parse(browserStore.get(PREFIX + key));
/** @param {PendingCommand} pending */
export const forgetCommand = (pending) => browserStore.set(PREFIX + pending.key, null);
/** @param {PendingCommand} pending */
export const isStillWanted = (pending) => Date.now() - pending.pressed < RETRY_MILLISECONDS;
/** @param {PendingCommand} pending */
export const isSafeToRepeat = (pending) => Date.now() - pending.made < KEY_MILLISECONDS;

/** Returns the pending commands of the token's holder. Without a token, those are registrations. @param {string} [token] */
export function pendingCommands(token) {
  const all = browserStore.keys().filter((key) => key.startsWith(PREFIX)).map((key) => storedCommand(key.slice(PREFIX.length))).filter(Boolean);
  all.filter((pending) => pending.refused && !isSafeToRepeat(pending)).forEach(forgetCommand);
  return all.filter((pending) => !pending.refused && pending.holder === holderOf(token));
}

/** @param {string} path @param {Row} body @param {CommandOptions} options @returns {Promise<any>} */
export async function sendCommand(path, body, { what, token, version, occasion, onDoubt }) {
  if (token ? !storedTokens().includes(token) : isOutdated()) {
    await reloadAsChanged();
    throw new Error("Nothing was sent, since the sign-in has changed. Reload this page.");
  }
  const sameness = JSON.stringify([path, { ...body, seed: null, seal: null, signature: null }, version, occasion]);
  const allPending = pendingCommands(token);
  const earlier = allPending.find((pending) => pending.sameness === sameness && isSafeToRepeat(pending));
  if (earlier) return sendAgain(earlier, token, onDoubt);
  if (allPending.length >= MAX_PENDING) throw new Error("Nothing was sent: too many earlier actions still wait for an answer.");
  const pending = { key: random(), what, holder: holderOf(token), path, body, version, sameness, made: Date.now(), pressed: Date.now() };
  storeOrThrow(PREFIX + pending.key, JSON.stringify(pending));
  return sendUntilKnown(pending, token, false, onDoubt);
}

/**
 * Sends a pending command again, because the player asked for that.
 * @param {PendingCommand} pending @param {string} [token] @param {() => void} [onDoubt]
 */
export function sendAgain(pending, token, onDoubt) {
  const renewed = { ...pending, pressed: Date.now() };
  storeOrThrow(PREFIX + pending.key, JSON.stringify(renewed));
  return sendUntilKnown(renewed, token, true, onDoubt);
}

/**
 * Sends a stored command until its outcome is known.
 * @param {PendingCommand} pending @param {string | undefined} token @param {boolean} sentBefore
 */
export function sendUntilKnown(pending, token, sentBefore, onDoubt = () => {}) {
  function doubt() {
    warn(pending.key, `It is not known yet whether ${pending.what} went through. This page keeps asking, and it will not happen twice.`);
    onDoubt();
  }
  if (inFlight.has(pending.key)) {
    doubt();
  } else {
    const slow = setTimeout(doubt, sentBefore ? 0 : DOUBT_MILLISECONDS);
    inFlight.set(pending.key, retryUntilKnown(pending, token, sentBefore, doubt).finally(() => {
      clearTimeout(slow);
      withdraw(pending.key);
      inFlight.delete(pending.key);
    }));
  }
  return inFlight.get(pending.key);
}

/** @param {PendingCommand} pending @param {string | undefined} token @param {boolean} sentBefore @param {() => void} doubt */
function retryUntilKnown(pending, token, sentBefore, doubt) {
  /** Another tab may have told the player of a refusal. The command must not go through after that. */
  function throwIfRefused() {
    const refused = storedCommand(pending.key)?.refused;
    if (refused) throw new Refusal(refused);
  }

  async function ask() {
    throwIfRefused();
    if (!isStillWanted(pending)) throw new OutcomeUnknown(pending, "See the top of the page.");
    const reply = await read(pending.path, { token, command: { key: pending.key, body: pending.body, ifMatch: pending.version } });
    forgetCommand(pending);
    invalidate();
    return reply;
  }

  return retry(ask, (error, failures) => {
    const problem = problemOf(error);
    if (!problem) throw error;
    throwIfRefused();
    const mayHaveHappened = sentBefore || failures > 0;
    // The server checks the token before it looks for the key, so a 401 says nothing about an earlier try.
    if (mayHaveHappened && problem.status === 401) throw new OutcomeUnknown(pending, "Sign in again to find out.");
    if (mayHaveHappened ? !isTransient(error) : problem.status < 500) {
      browserStore.set(PREFIX + pending.key, mayHaveHappened ? JSON.stringify({ ...pending, refused: problem }) : null);
      throw error;
    }
    doubt();
    return retryDelay(error, failures);
  });
}

/**
 * Sends a request that signs in or out. It is retried with one key as a command is, but it is never
 * stored: it carries a credential, and a later page must not finish it unasked.
 * @param {string} path @param {Row} body @param {{token?: string, key?: string, tries?: number}} options @returns {Promise<any>}
 */
export function sendAuthRequest(path, body, { token, key = random(), tries = AUTH_TRIES } = {}) {
  // The server checks the origin, which a browser may withhold under the pages' own policy.
  const ask = () => read(path, { token, command: { key, body }, fetchOptions: { referrerPolicy: "strict-origin" } });
  return withRetries(ask, tries, key, (error) => isTransient(error) && problemOf(error).code !== "provider_unavailable");
}
