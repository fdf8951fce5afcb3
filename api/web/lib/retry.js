// Decides when a failed request is retried, and tells the player meanwhile.

import { backOff, retry } from "../client/src/retry.js";
import { warn, withdraw } from "./notices.js";
import { Refusal, isTransient } from "./refusals.js";

// A longer Retry-After is shortened to this, so that a page notices when an outage ends early.
const MAX_WAIT_MILLISECONDS = 60_000;
// A request with a limited number of tries has somebody waiting for it, who would rather see the refusal.
const MAX_LIMITED_WAIT_MILLISECONDS = 10_000;

/** Returns the milliseconds that the response's Retry-After asks for, or 0. @param {unknown} error */
export const requestedWait = (error) => (error instanceof Refusal ? Math.min(1000 * error.retryAfterSeconds, MAX_WAIT_MILLISECONDS) : 0);

/** Returns the milliseconds to wait before the next try. @param {unknown} error @param {number} earlierFailures */
export const retryDelay = (error, earlierFailures) => Math.max(requestedWait(error), backOff(earlierFailures));

/**
 * Calls `work` until it succeeds, fails for good or has had its tries. Between tries, the notice
 * with the topic `notice` shows the error.
 * @template T @param {() => Promise<T>} work @returns {Promise<T>}
 */
export function withRetries(work, tries = Infinity, notice = "loading", isRetryable = isTransient) {
  return retry(work, (error, failures) => {
    const isWaitTooLong = tries < Infinity && requestedWait(error) > MAX_LIMITED_WAIT_MILLISECONDS;
    if (!isRetryable(error) || failures + 1 >= tries || isWaitTooLong) throw error;
    warn(notice, `${error.message} Trying again…`);
    return retryDelay(error, failures);
  }).finally(() => withdraw(notice));
}
