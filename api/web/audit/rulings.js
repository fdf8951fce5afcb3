// An operator's ruling on one dispute, its reopening, and the reversal of its payment.

import { commandForm, requireConfirmation } from "../lib/command-form.js";
import { paymentOf, subjectOf } from "../lib/disputes.js";
import { amount, field } from "../lib/fields.js";
import { cash, isolated } from "../lib/format.js";
import { FieldError } from "../lib/refusals.js";
import { dropDraft, withDraft } from "./drafts.js";
import { reversalForm } from "./reversal-form.js";
import { confirmingSecondRepayment } from "./second-repayment.js";

/** @typedef {import("../lib/command-form.js").Send} Send */

/**
 * Returns the forms, and the function that shows those which apply.
 * @param {Row} it The dispute, which the caller keeps current. @param {string} token @param {(changes: Row) => void} onDone
 * @param {() => Promise<void>} requireUnchanged Ends the press if the dispute is no longer as it was shown.
 */
export function rulingForms(it, token, onDone, requireUnchanged) {
  const claimant = isolated(it.claimant_name);
  /** @param {Row} values @param {Send} send */
  async function rule(values, send) {
    const upholds = values.decision === "upheld";
    if (values.compensation && !upholds) throw new FieldError({ compensation: "Only an upheld dispute pays compensation." });
    await requireUnchanged();
    const pays = values.compensation ? `The house pays them ${cash(values.compensation)} CC.` : "No compensation is paid.";
    const earlier = it.paid ? ` Earlier rulings already paid ${cash(it.paid)} CC.` : "";
    requireConfirmation(`${upholds ? "Uphold" : "Reject"} ${claimant}'s dispute about ${subjectOf(it, "their", isolated).join("")}? ${pays}${earlier}`);
    const ruled = await confirmingSecondRepayment(
      (insists) => send(`/v1/disputes/${it.id}/ruling`, { ...values, even_if_repaid: insists }, { what: `your ruling on ${claimant}'s dispute`, token }),
      "Pay this compensation as well?");
    reopening.rest();
    onDone(ruled);
  }
  /** @param {Row} values @param {Send} send */
  async function reopen(values, send) {
    await requireUnchanged();
    const reopened = await send(`/v1/disputes/${it.id}/reopening`, values, { what: `your reopening of ${claimant}'s dispute`, token });
    ruling.rest();
    onDone(reopened);
  }
  const ruling = commandForm([
    field("Note to the claimant", "note", { lines: true, required: true, rows: 3 }),
    field("Decision", "decision", { options: { "": "Choose…", rejected: "Reject", upheld: "Uphold" }, required: true }),
    amount("Compensation", "compensation", { required: false }),
  ], { Rule: rule }, { clears: "all" });
  const reopening = commandForm([field("Why it is reopened", "note", { required: true, hint: "What was paid stays paid." })], { Reopen: reopen }, { quiet: true, clears: "all" });

  const { transfer: paid } = it.evidence;
  const payment = () => requireUnchanged().then(() => ({ id: paid.id, words: paymentOf(paid) }));
  const reversal = paid && withDraft(`${it.id}.reversal`, reversalForm(null, payment, token, () => onDone({})));
  // A command that went through after its page was closed has left its draft behind.
  dropDraft(`${it.id}.${it.ruled ? "ruling" : "reopening"}`);
  return {
    forms: [withDraft(`${it.id}.ruling`, ruling), withDraft(`${it.id}.reopening`, reopening)],
    reversal,
    offer() {
      [ruling.hidden, reopening.hidden] = [Boolean(it.ruled), !it.ruled];
      if (reversal) reversal.hidden = Boolean(it.evidence.reversal);
    },
  };
}
