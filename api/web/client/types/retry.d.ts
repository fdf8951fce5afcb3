/**
 * Calls `attempt` until it succeeds. After each failure, `delayAfter` returns the milliseconds to
 * wait, or throws to give up.
 * @template T @param {() => Promise<T>} attempt
 * @param {(error: any, earlierFailures: number) => number} delayAfter @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
export function retry<T>(attempt: () => Promise<T>, delayAfter: (error: any, earlierFailures: number) => number, signal?: AbortSignal): Promise<T>;
/**
 * Retries until the server gives a final response, or for `patience` seconds. Those count from the
 * first failure, because that attempt may have been a long poll.
 * @template T @param {() => Promise<T>} attempt
 * @param {{patience: number, key?: string, signal?: AbortSignal}} terms `key` is a command's idempotency key.
 */
export function retryPatiently<T>(attempt: () => Promise<T>, { patience, key, signal }: {
    patience: number;
    key?: string;
    signal?: AbortSignal;
}): Promise<T>;
export function pause(milliseconds: number, signal?: AbortSignal): Promise<void>;
export function backOff(failures: number, mostMilliseconds?: number): number;
export function isTransientStatus(status: number): boolean;
