// The form that disputes a match or a tournament, for a player and for an operator on their behalf.

import { commandForm } from "./command-form.js";
import { field } from "./fields.js";
import { playerCalled } from "./player-lookup.js";

/**
 * @typedef {object} Subject What the form disputes.
 * @property {(values: Row) => {words: string, claim: Row}} read Returns the subject in words, and as fields of the request.
 * @property {Child} [choice] A field that narrows the subject.
 * @property {string} [hint] Explains the field for the reason.
 */

/**
 * Returns null unless a player or an operator is signed in. The server decides who may dispute what.
 * @param {Subject} subject @param {Player | null} me @param {Staff | null} staff
 */
export function disputeForm({ read, choice, hint }, me, staff) {
  const isOperator = staff?.role === "operator";
  if (!me && !isOperator) return null;

  /** @param {Row} values @param {import("./command-form.js").Send} send */
  async function open(values, send) {
    const { words, claim } = read(values);
    const claimant = isOperator ? (await playerCalled(values.claimant, "claimant")).id : null;
    const { token } = isOperator ? staff : me;
    await send("/v1/disputes", { ...claim, reason: values.reason, claimant }, { what: `your dispute of ${words}`, token });
    return `The dispute of ${words} is open. Its ruling will be in ${isOperator ? "the claimant's" : "your"} news.`;
  }
  return commandForm([
    choice,
    isOperator && field("Claimant (name or id)", "claimant", { value: me?.name, required: true }),
    field("What went wrong?", "reason", { lines: true, required: true, hint }),
  ], { "Open a dispute": open }, { quiet: true, clears: "all" });
}
