// Keeps parts of a page current. Each part is read again after the events that outdate it, and on a timer.

import { backOff, pause } from "../client/src/retry.js";
import { isTransient } from "./refusals.js";
import { requestedWait } from "./retry.js";
import { alarm } from "./time.js";

/** @type {((types: string[] | undefined) => void)[]} */
const listeners = [];

/** Refreshes the parts that these types of event outdate. Without types, it refreshes every part. @param {string[]} [types] */
export const invalidate = (types) => listeners.forEach((listener) => listener(types));

document.addEventListener("visibilitychange", () => document.hidden || invalidate());

/**
 * @typedef {object} RefreshOptions
 * @property {RegExp | null} [on] The types of event in the player's feed that outdate the part.
 * @property {number} [seconds] How often to refresh without such an event.
 * @property {number} [gap] The least milliseconds between two refreshes.
 * @property {boolean} [whileHidden] Whether to refresh while the tab is hidden.
 * @property {() => boolean} [isWanted] Nothing is read while this returns false.
 * @property {(trouble: string | null) => void} [onTrouble]
 */

/**
 * Runs `refresh` now and whenever it is due, one call at a time. Returns the function that makes it due.
 * @param {() => Promise<unknown>} refresh @param {RefreshOptions} refreshOptions
 */
export function autoRefresh(refresh, { on = null, seconds = 60, gap = 1000, whileHidden = false, isWanted = () => true, onTrouble = () => {} } = {}) {
  const due = alarm();
  listeners.push((types) => (!types || types.some((type) => on?.test(type))) && due.wake());
  (async () => {
    for (let failures = 0, first = true; ; first = false) {
      let leastWait = gap;
      try {
        if (isWanted() && (first || whileHidden || !document.hidden)) await refresh();
        failures = 0;
        onTrouble(null);
      } catch (error) {
        if (isTransient(error)) failures++;
        leastWait = Math.max(gap, requestedWait(error));
        onTrouble(isTransient(error) ? `${error.message} Trying again…` : error.message);
      }
      await pause(leastWait);
      await due.sleep(failures ? backOff(failures) : 1000 * seconds);
    }
  })();
  return due.wake;
}
