// The form that moves a transfer back.

import { commandForm, requireConfirmation } from "../lib/command-form.js";
import { field } from "../lib/fields.js";
import { cash } from "../lib/format.js";
import { confirmingSecondRepayment } from "./second-repayment.js";

/** @typedef {{id: string, words: string}} Payment */

/**
 * @param {Child} choice The field named `transfer`, unless `chosen` needs none.
 * @param {(values: Row) => Payment | Promise<Payment>} chosen @param {string} token @param {() => void} onDone
 */
export function reversalForm(choice, chosen, token, onDone) {
  /** @param {Row} values @param {import("../lib/command-form.js").Send} send */
  async function reverse(values, send) {
    const { id, words } = await chosen(values);
    requireConfirmation(`Reverse the payment of ${words}? The whole amount moves back, and a reversal cannot be undone.`);
    const { amount } = await confirmingSecondRepayment(
      (insists) => send(`/v1/transfers/${id}/reversal`, { memo: values.memo, even_if_compensated: insists }, { what: `your reversal of ${words}`, token }),
      "Reverse it as well, so that it is repaid twice?");
    onDone();
    return `Moved ${cash(amount)} CC back.`;
  }
  return commandForm([choice, field("Why it is reversed", "memo", { required: true })], { Reverse: reverse }, { quiet: true, clears: "all" });
}
