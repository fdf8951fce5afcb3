// Repeats a failed attempt, with exponential backoff.

import { Refused, Unreachable, Unusable } from "./errors.js";
import { AttemptFailed } from "./http.js";

// setTimeout fires at once if it is given more than this.
const LONGEST_TIMER_MILLISECONDS = 2 ** 31 - 1;

/** Rejects as soon as the signal aborts. @param {number} milliseconds @param {AbortSignal} [signal] @returns {Promise<void>} */
export const pause = (milliseconds, signal) =>
  new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const timer = setTimeout(end, Math.min(milliseconds, LONGEST_TIMER_MILLISECONDS));
    function end() {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      if (signal?.aborted) reject(signal.reason);
      else resolve();
    }
    signal?.addEventListener("abort", end);
  });

/** The wait in milliseconds after this many earlier failures in a row. @param {number} failures */
export const backOff = (failures, mostMilliseconds = 5000) => Math.min(mostMilliseconds, 250 * 2 ** failures);

/** Whether the same request may succeed later. @param {number} status */
export const isTransientStatus = (status) => status >= 500 || [408, 425, 429].includes(status);

/**
 * Calls `attempt` until it succeeds. After each failure, `delayAfter` returns the milliseconds to
 * wait, or throws to give up.
 * @template T @param {() => Promise<T>} attempt
 * @param {(error: any, earlierFailures: number) => number} delayAfter @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
export async function retry(attempt, delayAfter, signal) {
  for (let failures = 0; ; failures++) {
    try {
      return await attempt();
    } catch (error) {
      await pause(delayAfter(error, failures), signal);
    }
  }
}

/**
 * Retries until the server gives a final response, or for `patience` seconds. Those count from the
 * first failure, because that attempt may have been a long poll.
 * @template T @param {() => Promise<T>} attempt
 * @param {{patience: number, key?: string, signal?: AbortSignal}} terms `key` is a command's idempotency key.
 */
export function retryPatiently(attempt, { patience, key, signal }) {
  let deadline = Infinity;
  let mayHaveHappened = false;

  /** @param {unknown} error @param {number} earlierFailures */
  function delayAfter(error, earlierFailures) {
    if (!(error instanceof AttemptFailed)) throw error;
    const { status, problem, message } = error;
    if (status !== undefined && !isTransientStatus(status)) {
      // The server looks for a command's key only once it has accepted the token.
      const saysItDidNotRun = problem && status !== 401;
      if (key && mayHaveHappened && !saysItDidNotRun) throw new Unreachable(`The command may have taken effect, and its retry failed: ${message}`, key, error);
      throw problem ? new Refused(problem) : new Unusable(`${message} It is not from Ceelo, so check the URL.`);
    }
    mayHaveHappened ||= !(problem && status === 429);
    deadline = Math.min(deadline, performance.now() + 1000 * patience);
    // The random part keeps clients that failed together from retrying together.
    const delay = 1000 * error.retryAfterSeconds + backOff(earlierFailures) * (0.5 + Math.random() / 2);
    if (performance.now() + delay <= deadline) return delay;
    throw problem && !mayHaveHappened ? new Refused(problem) : new Unreachable(`No answer from the server: ${message}`, key, error);
  }

  return retry(attempt, delayAfter, signal);
}
