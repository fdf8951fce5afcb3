// The server refuses to repay one payment twice, unless the operator is told and insists.

import { requireConfirmation } from "../lib/command-form.js";
import { problemOf } from "../lib/refusals.js";

/**
 * Only the refusals that can be overridden say how much was `paid`.
 * @template T
 * @param {(insists: true | undefined) => Promise<T>} send @param {string} question What the operator is asked after such a refusal.
 */
export async function confirmingSecondRepayment(send, question) {
  try {
    return await send(undefined);
  } catch (error) {
    if (!problemOf(error)?.paid) throw error;
    requireConfirmation(`${error.message} ${question}`);
    return send(true);
  }
}
