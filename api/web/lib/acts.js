// Every command of the pages is sent from here, so that one act happens once.
//
// An act is written down, with its idempotency key, before it is sent, and stays until its outcome
// is known. Whatever sends it again, a retry, a second press or the next page, uses that key.

import { random } from "../client/src/bytes.js";
import { backOff, retry } from "../client/src/retry.js";
import { patiently, stir } from "./fresh.js";
import { read } from "./http.js";
import { inBrowser, mustKeep } from "./kept.js";
import { warn, withdraw } from "./notices.js";
import { Refusal, isPassing, problemOf } from "./refusals.js";
import { holderOf, isOutdated, keptTokens, reloadAsChanged } from "./session.js";

/**
 * @typedef {object} Terms
 * @property {string} what As in "It is not known yet whether WHAT went through".
 * @property {string} [token]
 * @property {number} [version] Of the match, if the act is meant for that one only.
 * @property {string} [occasion] Tells apart two acts that are alike, such as two rolls.
 * @property {() => void} [onDoubt]
 *
 * @typedef {object} Act
 * @property {string} key @property {string} what @property {string} holder
 * @property {string} path @property {Row} body @property {number} [version]
 * @property {string} sameness Equal for two presses that mean the same.
 * @property {number} made @property {number} pressed When, at first and at last.
 * @property {Problem} [refused] For another tab that is still asking.
 */

const PREFIX = "ceelo.act.";
const MOST_UNSETTLED = 20;
const EXCHANGE_TRIES = 4;
const DOUBT_MILLISECONDS = 2000;
// After this the player may no longer want it, so it is sent again only if they say so.
const RETRY_MILLISECONDS = 10 * 60_000;
// The server keeps a key for 48 hours.
const KEY_MILLISECONDS = 47 * 3_600_000;

/** The outcome is still not known, and nothing more is being done to learn it. */
export class Unsettled extends Error {
  /** @param {Act} act @param {string} advice */
  constructor(act, advice) {
    super(`It is not known whether ${act.what} went through. ${advice}`);
    this.act = act;
  }
}

/** @type {Map<string, Promise<any>>} */
const underWay = new Map();

/** @param {string} key @returns {Act | null} */
const kept = (key) => JSON.parse(inBrowser.get(PREFIX + key));
/** @param {Act} act */
export const forget = (act) => inBrowser.set(PREFIX + act.key, null);
/** @param {Act} act */
export const isStillWanted = (act) => Date.now() - act.pressed < RETRY_MILLISECONDS;
/** @param {Act} act */
export const isSafeToRepeat = (act) => Date.now() - act.made < KEY_MILLISECONDS;

/** Those of one holder, or of nobody: a registration. @param {string} [token] */
export function unsettledActs(token) {
  const all = inBrowser.keys().filter((key) => key.startsWith(PREFIX)).map((key) => kept(key.slice(PREFIX.length))).filter(Boolean);
  all.filter((act) => act.refused && !isSafeToRepeat(act)).forEach(forget);
  return all.filter((act) => !act.refused && act.holder === holderOf(token));
}

/** @param {string} path @param {Row} body @param {Terms} terms @returns {Promise<any>} */
export async function command(path, body, { what, token, version, occasion, onDoubt }) {
  if (token ? !keptTokens().includes(token) : isOutdated()) {
    await reloadAsChanged();
    throw new Error("Nothing was sent, since the sign-in has changed. Reload this page.");
  }
  const sameness = JSON.stringify([path, { ...body, seed: null, seal: null, signature: null }, version, occasion]);
  const unsettled = unsettledActs(token);
  const earlier = unsettled.find((act) => act.sameness === sameness && isSafeToRepeat(act));
  if (earlier) return sendAgain(earlier, token, onDoubt);
  if (unsettled.length >= MOST_UNSETTLED) throw new Error("Nothing was sent: too many earlier acts still wait for an answer.");
  const act = { key: random(), what, holder: holderOf(token), path, body, version, sameness, made: Date.now(), pressed: Date.now() };
  mustKeep(PREFIX + act.key, JSON.stringify(act));
  return settle(act, token, false, onDoubt);
}

/** On the player's word. @param {Act} act @param {string} [token] @param {() => void} [onDoubt] */
export function sendAgain(act, token, onDoubt) {
  const renewed = { ...act, pressed: Date.now() };
  mustKeep(PREFIX + act.key, JSON.stringify(renewed));
  return settle(renewed, token, true, onDoubt);
}

/** Asks until the outcome is known. @param {Act} act @param {string | undefined} token @param {boolean} sentBefore */
export function settle(act, token, sentBefore, onDoubt = () => {}) {
  function doubt() {
    warn(act.key, `It is not known yet whether ${act.what} went through. This page keeps asking, and it will not happen twice.`);
    onDoubt();
  }
  if (underWay.has(act.key)) {
    doubt();
  } else {
    const slow = setTimeout(doubt, sentBefore ? 0 : DOUBT_MILLISECONDS);
    underWay.set(act.key, askUntilKnown(act, token, sentBefore, doubt).finally(() => {
      clearTimeout(slow);
      withdraw(act.key);
      underWay.delete(act.key);
    }));
  }
  return underWay.get(act.key);
}

/** @param {Act} act @param {string | undefined} token @param {boolean} sentBefore @param {() => void} doubt */
function askUntilKnown(act, token, sentBefore, doubt) {
  /** Another tab may have told the player of a refusal. The act must not go through after that. */
  function throwIfRefused() {
    const refused = kept(act.key)?.refused;
    if (refused) throw new Refusal(refused);
  }

  async function ask() {
    throwIfRefused();
    if (!isStillWanted(act)) throw new Unsettled(act, "See the top of the page.");
    const reply = await read(act.path, { token, command: { key: act.key, body: act.body, ifMatch: act.version } });
    forget(act);
    stir();
    return reply;
  }

  return retry(ask, (error, failures) => {
    const problem = problemOf(error);
    if (!problem) throw error;
    throwIfRefused();
    const mayHaveHappened = sentBefore || failures > 0;
    // The server refuses these before it looks for the key, so they say nothing of an earlier try.
    if (mayHaveHappened && problem.status === 401) throw new Unsettled(act, "Sign in again to find out.");
    if (mayHaveHappened ? !isPassing(error) : problem.status < 500) {
      inBrowser.set(PREFIX + act.key, mayHaveHappened ? JSON.stringify({ ...act, refused: problem }) : null);
      throw error;
    }
    doubt();
    return backOff(failures);
  });
}

/**
 * Sends a request that signs in or out. It is retried with one key as an act is, but it is never
 * written down: it carries a credential, and a later page must not finish it unasked.
 * @param {string} path @param {Row} body @param {{token?: string, key?: string, tries?: number}} options @returns {Promise<any>}
 */
export function exchange(path, body, { token, key = random(), tries = EXCHANGE_TRIES } = {}) {
  // The server checks the origin, which a browser may withhold under the pages' own policy.
  const ask = () => read(path, { token, command: { key, body }, fetchOptions: { referrerPolicy: "strict-origin" } });
  return patiently(ask, tries, key, (error) => isPassing(error) && problemOf(error).code !== "provider_unavailable");
}
