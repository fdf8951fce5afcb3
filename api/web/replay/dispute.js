// The replay's disputes: those that its viewer may know of, and the form for another.

import { deskAddress, disputeAddress } from "../lib/address.js";
import { disputeForm } from "../lib/dispute-form.js";
import { h, muted, name } from "../lib/dom.js";
import { field } from "../lib/fields.js";
import { firstRows } from "../lib/http.js";
import { liveList } from "../lib/live-lists.js";

const WHOLE_MATCH = "match";

/** @param {Match} match @returns {[number, string][]} */
export const roundsOf = (match) => Array.from({ length: match.round }, (_, n) => [n + 1, `Round ${n + 1}`]);

/** @param {Match} match @param {Player | null} me @param {Staff | null} staff */
export function matchDisputeForm(match, me, staff) {
  const options = [["", "Choose…"], [WHOLE_MATCH, "The whole match"], ...roundsOf(match)];
  const choice = field("What is disputed", "round", { options, required: true });
  /** @param {Row} values */
  function read({ round }) {
    if (round === WHOLE_MATCH) return { words: "the whole match", claim: { match: match.id } };
    return { words: `round ${round}`, claim: { match: match.id, round: Number(round) } };
  }
  return disputeForm({ read, choice }, me, staff) ?? muted("Its players and bettors can, once signed in.");
}

/**
 * Staff see everyone's, and a player their own.
 * @param {HTMLElement} container @param {Match} match @param {Player | null} me @param {Staff | null} staff
 */
export function showDisputed(container, match, me, staff) {
  if (!staff && !me) return;
  /** @param {Row} it */
  function line(it) {
    const href = staff ? deskAddress(`disputes/${it.id}`) : disputeAddress(it.id);
    return h("li", {}, `${it.round ? `Round ${it.round}` : "The whole match"} was disputed by `, staff ? name(it.claimant_name) : "you", ": ", h("a", { href }, it.status), ".");
  }
  /** @param {Row[]} rows */
  function draw(rows) {
    container.hidden = !rows.length;
    return [h("h2", {}, "Disputed"), h("ul", {}, rows.map(line))];
  }
  const reading = { token: (staff ?? me).token, query: { match: match.id, evidence: false } };
  liveList(container, { first: 10, load: (count) => firstRows("/v1/disputes", reading, count), draw }, { on: /^(Dispute|Complaint)/, gap: 300 });
}
