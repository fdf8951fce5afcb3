// The queue of disputes, each with its evidence, its notes and its ruling.

import { actForm, confirmed } from "../lib/act-form.js";
import { address, replayAddress } from "../lib/address.js";
import { noteForm, subjectOf, thread } from "../lib/cases.js";
import { fill, h, muted, name, refill, utc } from "../lib/dom.js";
import { amount, field } from "../lib/fields.js";
import { patiently } from "../lib/fresh.js";
import { read } from "../lib/http.js";
import { Mistake } from "../lib/refusals.js";
import { pagedCards } from "../lib/sheet.js";
import { capital, cash, isolated } from "../lib/words.js";
import { oneOf, party } from "./filters.js";
import { reversalForm } from "./reversing.js";

/** @typedef {import("../lib/act-form.js").Send} Send */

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
const flags = ({ verified, token_changes: changes, reversal }) => [
  verified !== undefined && h("p", { class: verified ? "good" : "bad" }, verified ? "✓ The match passes every check." : "✗ The match fails a check."),
  changes?.length > 0 && h("p", { class: "bad" }, "A player's token was replaced during the match or in the day before it. See the evidence."),
  reversal && h("p", { class: "good" }, "The payment has been reversed."),
];

/** @param {Row} it */
function links(it) {
  const players = [[it.claimant, it.claimant_name], [it.about, it.about_name], [it.with, it.with_name]].filter(([id]) => id);
  return h("div", { class: "row" },
    it.match && h("a", { href: replayAddress(it.match, { round: it.round }) }, "Replay this round"),
    players.map(([, called]) => h("a", { href: address("#players", { q: called }) }, "Look up ", name(called))));
}

/** Gives the forms, and the function that shows those which apply. @param {Row} it Kept current. @param {string} token @param {(changes: Row) => void} onDone */
function acts(it, token, onDone) {
  const claimant = isolated(it.claimant_name);
  /** @param {Row} values @param {Send} send */
  async function rule(values, send) {
    const upholds = values.decision === "upheld";
    if (values.compensation && !upholds) throw new Mistake({ compensation: "Only an upheld dispute pays compensation." });
    const pays = values.compensation ? `The house pays them ${cash(values.compensation)} CC.` : "No compensation is paid.";
    const earlier = it.paid ? ` Earlier rulings already paid ${cash(it.paid)} CC.` : "";
    confirmed(`${upholds ? "Uphold" : "Reject"} ${claimant}'s dispute about ${subjectOf(it, "their", isolated).join("")}? ${pays}${earlier}`);
    const ruled = await send(`/v1/disputes/${it.id}/ruling`, values, { what: `your ruling on ${claimant}'s dispute`, token });
    reopening.rest();
    onDone(ruled);
  }
  /** @param {Row} values @param {Send} send */
  async function reopen(values, send) {
    const reopened = await send(`/v1/disputes/${it.id}/reopening`, values, { what: `your reopening of ${claimant}'s dispute`, token });
    ruling.rest();
    onDone(reopened);
  }
  const ruling = actForm([
    field("Note to the claimant", "note", { lines: true, required: true }),
    field("Decision", "decision", { options: { "": "Choose…", rejected: "Reject", upheld: "Uphold" }, required: true }),
    amount("Compensation", "compensation", { required: false }),
  ], { Rule: rule }, { clears: ["note", "decision", "compensation"] });
  const reopening = actForm([field("Why it is reopened", "note", { required: true, hint: "What was paid stays paid." })], { Reopen: reopen }, { quiet: true, clears: ["note"] });

  const { transfer: paid } = it.evidence;
  const payment = () => ({ id: paid.id, words: `${cash(paid.amount)} CC from ${isolated(paid.from_name)} to ${isolated(paid.to_name)}` });
  const reversal = paid && !it.evidence.reversal && reversalForm(null, payment, token, () => onDone({}));
  return {
    forms: [reversal, ruling, reopening, h("details", {}, h("summary", {}, "Write to the claimant without ruling"), noteForm(it.id, token, onDone))],
    offer() {
      [ruling.hidden, reopening.hidden] = [Boolean(it.ruled), !it.ruled];
      if (reversal) reversal.hidden = Boolean(it.evidence.reversal);
    },
  };
}

/** @param {Row} it @param {Staff} staff */
function disputeCard(it, { token, role }) {
  const [notes, flagged, evidence, status, trouble] = [h("div"), h("div"), h("pre"), h("div", { role: "status" }), h("p", { class: "refusal" })];
  const { forms, offer } = role === "operator" ? acts(it, token, changed) : { forms: muted("Only an operator can act on a dispute."), offer() {} };
  let asked = 0;

  function show() {
    refill(notes, thread(it, name(it.claimant_name), (time) => [utc(time), " UTC"]));
    refill(flagged, flags(it.evidence));
    refill(evidence, it.evidence.text);
    refill(status, standing(it));
    offer();
  }
  /** A reply has no evidence, so that is read again. A read that fails says nothing of the act. @param {Row} changes */
  async function changed(changes) {
    const nth = ++asked;
    Object.assign(it, changes);
    show();
    try {
      const fresh = await patiently(() => read(`/v1/disputes/${it.id}`, { token }), 5);
      if (nth === asked) Object.assign(it, fresh);
      fill(trouble);
    } catch (error) {
      fill(trouble, `Its evidence cannot be read again now. ${error.message}`);
    }
    show();
  }
  show();
  return h("article", { class: "card stack" },
    h("h3", {}, name(it.claimant_name), ", about ", subjectOf(it, "their")), links(it), notes, flagged,
    h("details", { open: !it.ruled }, h("summary", {}, "Evidence"), evidence), trouble, status, forms);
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
    const filters = { subject: "any", ...query, status: query.status === "any" ? null : query.status };
    return pagedCards("/v1/disputes", { token, query: filters }, (dispute) => disputeCard(dispute, staff), "No such dispute.");
  },
};
