// The queue of disputes, each with its evidence, its notes and its ruling.

import { Declined } from "../lib/act-form.js";
import { address, replayAddress } from "../lib/address.js";
import { subjectOf, thread } from "../lib/cases.js";
import { fill, h, muted, name, refill, utc } from "../lib/dom.js";
import { field } from "../lib/fields.js";
import { patiently } from "../lib/fresh.js";
import { read } from "../lib/http.js";
import { pagedCards } from "../lib/sheet.js";
import { capital, cash } from "../lib/words.js";
import { oneOf, party } from "./filters.js";
import { rulingForms } from "./rulings.js";

/** @type {Record<string, string>} */
const SUBJECTS = { round: "a round", transfer: "a payment", player: "another player", self: "their own account" };

/** @param {Row} it */
function standing(it) {
  const earlier = it.paid - (it.compensation ?? 0);
  const paidEarlier = earlier > 0 && ` Earlier rulings paid ${cash(earlier)} CC.`;
  if (!it.ruled) return h("p", {}, h("b", {}, "Open."), paidEarlier);
  const paid = it.compensation > 0 && `, with ${cash(it.compensation)} CC`;
  return h("p", {}, h("b", {}, capital(it.status)), " by ", name(it.ruled_by.replace("staff:", "")), paid, ".", paidEarlier);
}

/** What the reviewer must not miss in the evidence. @param {Row} evidence */
const flags = ({ verified, token_changes: changes, seat_keys: keys, reversal }) => [
  verified !== undefined && h("p", { class: verified ? "good" : "bad" }, verified ? "✓ The match passes every check." : "✗ The match fails a check."),
  changes?.length > 0 && h("p", { class: "bad" }, "A player's token was replaced during the match or in the day before it. See the evidence."),
  keys?.some((/** @type {Row} */ it) => it.usual === false) && h("p", { class: "bad" }, "A seat was sealed with a key that is not its player's usual one. See the evidence."),
  reversal && h("p", { class: "good" }, "The payment has been reversed."),
];

/** @param {Row} it */
function links(it) {
  const { transfer } = it.evidence;
  const players = new Set([it.claimant_name, it.about_name, it.with_name, transfer?.from_name, transfer?.to_name].filter(Boolean));
  return h("div", { class: "row" },
    it.match && h("a", { href: replayAddress(it.match, { round: it.round }) }, "Replay this round"),
    [...players].map((called) => h("a", { href: address("#players", { q: called }) }, "Look up ", name(called))));
}

/** @param {Row} it @param {Staff} staff */
function disputeCard(it, { token, role }) {
  const [notes, flagged, evidence, status, trouble] = [h("div"), h("div"), h("pre"), h("div", { role: "status", tabindex: -1 }), h("p", { class: "refusal", role: "alert" })];
  const { forms, offer } = role === "operator" ? rulingForms(it, token, changed, beCurrent) : { forms: muted("Only an operator can act on a dispute."), offer() {} };
  const readAgain = () => patiently(() => read(`/v1/disputes/${it.id}`, { token }), 5);
  let reading = Promise.resolve();

  function show() {
    refill(notes, thread(it, it.claimant_name, (time) => [utc(time), " UTC"]));
    refill(flagged, flags(it.evidence));
    refill(evidence, it.evidence.text);
    refill(status, standing(it));
    offer();
  }
  /** A reply has no evidence, so that is read again. A read that fails says nothing of the act. @param {Row} changes */
  function changed(changes) {
    Object.assign(it, changes);
    fill(trouble);
    show();
    if (card.contains(document.activeElement)) status.focus({ preventScroll: true }); // its button may go
    reading = reading.then(readAgain).then(
      (fresh) => {
        if (fresh.notes.length >= it.notes.length) Object.assign(it, fresh);
        show();
      },
      (error) => {
        fill(trouble, `Its evidence cannot be read again now. ${error.message}`);
      });
  }
  /** The claimant may have written, or another operator acted. */
  async function beCurrent() {
    const progress = () => `${it.notes.length} ${it.evidence.reversal?.id}`;
    await reading;
    const seen = progress();
    Object.assign(it, await readAgain());
    show();
    fill(trouble, seen !== progress() && "Nothing was sent, since this dispute has changed meanwhile. Read it again, then choose.");
    if (seen !== progress()) throw new Declined();
  }
  show();
  const card = h("article", { class: "card stack" },
    h("h3", {}, name(it.claimant_name), ", about ", subjectOf(it, "their")), links(it), notes, flagged,
    h("details", { open: !it.ruled }, h("summary", {}, "Evidence"), evidence), trouble, status, forms);
  return card;
}

/** @type {import("./question.js").Question} */
export const disputes = {
  about: "Oldest first. The claimant sees every note and ruling. To open one for a player, find them under Players.",
  filters: () => [
    field("Status", "status", { options: { open: "open", upheld: "upheld", rejected: "rejected", any: "any" } }),
    oneOf("Subject", "subject", Object.keys(SUBJECTS), (subject) => SUBJECTS[subject]),
    party("Claimant", "player"),
    party("Against", "about"),
  ],
  answer({ token, query }, staff) {
    const filters = { ...query, status: query.status === "any" ? null : query.status };
    return pagedCards("/v1/disputes", { token, query: filters }, (dispute) => disputeCard(dispute, staff), "No such dispute.");
  },
};
