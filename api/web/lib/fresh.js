// Reads that do not give up, and parts of a page that stay current.

import { backOff, pause, retry } from "../client/src/retry.js";
import { warn, withdraw } from "./notices.js";
import { isPassing } from "./refusals.js";
import { alarm } from "./time.js";

/** @type {((types: string[] | undefined) => void)[]} */
const listeners = [];

/** Says that something has happened: events of these types or, with none, anything. @param {string[]} [types] */
export const stir = (types) => listeners.forEach((listener) => listener(types));

document.addEventListener("visibilitychange", () => document.hidden || stir());

/**
 * Tries again while the trouble may pass, and says so meanwhile in the notice with this name.
 * @template T @param {() => Promise<T>} work @returns {Promise<T>}
 */
export function patiently(work, tries = Infinity, notice = "loading", mayPass = isPassing) {
  return retry(work, (error, failures) => {
    if (!mayPass(error) || failures + 1 >= tries) throw error;
    warn(notice, `${error.message} Trying again…`);
    return backOff(failures);
  }).finally(() => withdraw(notice));
}

/**
 * @typedef {object} Freshness
 * @property {RegExp | null} [on] The types of event in the player's feed that outdate it.
 * @property {number} [seconds] How often to look anyway.
 * @property {number} [gap] The least milliseconds between two looks.
 * @property {boolean} [unseen] Whether to look while the tab is hidden.
 * @property {() => boolean} [isWanted] While it says no, nothing is read.
 * @property {(trouble: string | null) => void} [onTrouble]
 */

/** Runs `refresh` now and whenever it is due, one at a time. Gives the function that makes it due. @param {() => Promise<unknown>} refresh @param {Freshness} freshness */
export function keepFresh(refresh, { on = null, seconds = 60, gap = 1000, unseen = false, isWanted = () => true, onTrouble = () => {} } = {}) {
  const due = alarm();
  listeners.push((types) => (!types || types.some((type) => on?.test(type))) && due.wake());
  (async () => {
    for (let failures = 0, first = true; ; first = false) {
      try {
        if (isWanted() && (first || unseen || !document.hidden)) await refresh();
        failures = 0;
        onTrouble(null);
      } catch (error) {
        if (isPassing(error)) failures++;
        onTrouble(isPassing(error) ? `${error.message} Trying again…` : error.message);
      }
      await pause(gap);
      await due.sleep(failures ? backOff(failures) : 1000 * seconds);
    }
  })();
  return due.wake;
}
