// The server refuses to repay one payment twice, unless the operator is told and insists.

import { confirmed } from "../lib/act-form.js";
import { problemOf } from "../lib/refusals.js";
import { cash } from "../lib/words.js";

/** @type {Record<string, (paid: string) => string>} */
const ALREADY = {
  already_compensated: (paid) => `A ruling has already paid ${paid} CC in compensation for this payment.`,
  already_reversed: (paid) => `This payment has already been reversed, which moved ${paid} CC back.`,
};

/**
 * @template T
 * @param {(insists: true | undefined) => Promise<T>} send @param {string} question What the operator is asked after such a refusal.
 */
export async function confirmingSecondRepayment(send, question) {
  try {
    return await send(undefined);
  } catch (error) {
    const { code, paid } = problemOf(error) ?? {};
    if (!(code in ALREADY)) throw error;
    confirmed(`${ALREADY[code](cash(paid))} ${question}`);
    return send(true);
  }
}
