// Retries a request whose failure is transient, and tells the player meanwhile.

import { backOff, retry } from "../client/src/retry.js";
import { warn, withdraw } from "./notices.js";
import { isTransient } from "./refusals.js";

/**
 * Tries again while the trouble may pass, and says so meanwhile in the notice with this name.
 * @template T @param {() => Promise<T>} work @returns {Promise<T>}
 */
export function withRetries(work, tries = Infinity, notice = "loading", isRetryable = isTransient) {
  return retry(work, (error, failures) => {
    if (!isRetryable(error) || failures + 1 >= tries) throw error;
    warn(notice, `${error.message} Trying again…`);
    return backOff(failures);
  }).finally(() => withdraw(notice));
}
