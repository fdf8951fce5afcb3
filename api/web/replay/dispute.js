// The replay's disputes: those that its viewer may know of, and the form for another.

import { deskAddress, disputeAddress } from "../lib/address.js";
import { commandForm } from "../lib/command-form.js";
import { h, muted, name } from "../lib/dom.js";
import { field } from "../lib/fields.js";
import { firstRows } from "../lib/http.js";
import { liveList } from "../lib/live-lists.js";
import { playerCalled } from "../lib/player-lookup.js";

const WHOLE_MATCH = "match";

/** @param {Match} match @returns {[number, string][]} */
export const roundsOf = (match) => Array.from({ length: match.round }, (_, n) => [n + 1, `Round ${n + 1}`]);

/** Nothing but the claimant changes the round. @param {Match} match @param {Player | null} me @param {Staff | null} staff */
export function disputeForm(match, me, staff) {
  const forOthers = staff?.role === "operator";
  if (!me && !forOthers) return muted("Its players and bettors can, once signed in.");

  /** @param {Row} values @param {import("../lib/command-form.js").Send} send */
  async function open({ round, reason, claimant }, send) {
    const what = round === WHOLE_MATCH ? "the whole match" : `round ${round}`;
    const claim = { match: match.id, round: round === WHOLE_MATCH ? undefined : Number(round), reason, claimant: forOthers ? (await playerCalled(claimant, "claimant")).id : null };
    await send("/v1/disputes", claim, { what: `your dispute of ${what}`, token: (forOthers ? staff : me).token });
    return `The dispute of ${what} is open. Its ruling will be in ${forOthers ? "the claimant's" : "your"} news.`;
  }
  return commandForm([
    field("What is disputed", "round", { options: [["", "Choose…"], [WHOLE_MATCH, "The whole match"], ...roundsOf(match)], required: true }),
    forOthers && field("Claimant (name or id)", "claimant", { value: me?.name, required: true }),
    field("What went wrong?", "reason", { lines: true, required: true }),
  ], { "Open a dispute": open }, { quiet: true, clears: "all" });
}

/** Staff see everyone's, and a player their own. @param {HTMLElement} container @param {Match} match @param {Player | null} me @param {Staff | null} staff */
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
