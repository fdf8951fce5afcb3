// The tournament page's form for a dispute.

import { disputeForm } from "../lib/dispute-form.js";
import { h } from "../lib/dom.js";

/** @param {string} tournament @param {Player | null} me @param {Staff | null} staff */
export function tournamentDisputeForm(tournament, me, staff) {
  const read = () => ({ words: "the tournament", claim: { tournament } });
  const form = disputeForm({ read, hint: "To dispute one of its matches, open that match's replay." }, me, staff);
  return form && h("details", {}, h("summary", {}, "Dispute this tournament"), form);
}
