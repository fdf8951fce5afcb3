// The form for a dispute about a tournament, for a player and for an operator on their behalf.

import { commandForm } from "../lib/command-form.js";
import { h } from "../lib/dom.js";
import { field } from "../lib/fields.js";
import { playerCalled } from "../lib/player-lookup.js";

/** Somebody who has withdrawn may dispute it too, so the server decides who can. @param {string} tournament @param {Player | null} me @param {Staff | null} staff */
export function disputeForm(tournament, me, staff) {
  const forOthers = staff?.role === "operator";
  if (!me && !forOthers) return null;

  /** @param {Row} values @param {import("../lib/command-form.js").Send} send */
  async function open({ reason, claimant }, send) {
    const claim = { tournament, reason, claimant: forOthers ? (await playerCalled(claimant, "claimant")).id : null };
    await send("/v1/disputes", claim, { what: "your dispute of a tournament", token: (forOthers ? staff : me).token });
    return `The dispute is open. Its ruling will be in ${forOthers ? "the claimant's" : "your"} news.`;
  }
  return h("details", {}, h("summary", {}, "Dispute this tournament"), commandForm([
    forOthers && field("Claimant (name or id)", "claimant", { value: me?.name, required: true }),
    field("What went wrong?", "reason", { lines: true, required: true, hint: "To dispute one of its matches, open that match's replay." }),
  ], { "Open a dispute": open }, { quiet: true, clears: "all" }));
}
