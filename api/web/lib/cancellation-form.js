// The form with which an operator cancels a match or a tournament.

import { commandForm, requireConfirmation } from "./command-form.js";
import { h } from "./dom.js";
import { field } from "./fields.js";

/**
 * Returns null unless an operator is signed in.
 * @param {"match" | "tournament"} kind @param {string} path @param {Staff | null} staff @param {(reply: any) => unknown} onDone
 */
export function cancellationForm(kind, path, staff, onDone) {
  if (staff?.role !== "operator") return null;
  /** @param {Row} values @param {import("./command-form.js").Send} send */
  async function cancel({ memo }, send) {
    requireConfirmation(`Cancel this ${kind}? Everyone is refunded, and it cannot be undone.`);
    await send(`${path}/cancellation`, { memo }, { what: `your cancellation of a ${kind}`, token: staff.token }).then(onDone);
  }
  const memo = field("Why it is cancelled", "memo", { required: true, hint: `Anyone who can see the ${kind} can read this.` });
  return h("details", {}, h("summary", {}, "Cancel as an operator"), commandForm([memo], { "Cancel and refund": cancel }, { quiet: true }));
}
