// One dispute's page: the complaint and its notes, the evidence, and what an operator can do.

import { evidenceOf } from "../evidence/evidence.js";
import { STAFF, part } from "../evidence/part.js";
import { NotConfirmed } from "../lib/command-form.js";
import { statusBadge, subjectAddress, subjectOf, thread } from "../lib/disputes.js";
import { fill, h, muted, name, refill, utc } from "../lib/dom.js";
import { capital, cash } from "../lib/format.js";
import { read } from "../lib/http.js";
import { withRetries } from "../lib/retry.js";
import { cosigners } from "../lib/witnesses.js";
import { caseworkForms } from "./casework.js";
import { card, twoColumns } from "./layout.js";
import { queueLinks } from "./queue.js";
import { rulingForms } from "./rulings.js";

const TRIES = 5;

/** @param {Row} it */
function rulingStatus(it) {
  const earlier = it.paid - (it.compensation ?? 0);
  const paidEarlier = earlier > 0 && ` Earlier rulings paid ${cash(earlier)} CC.`;
  const paid = it.compensation > 0 && `, with ${cash(it.compensation)} CC`;
  if (!it.ruled) return h("p", {}, h("b", {}, "Open."), paidEarlier);
  return h("p", {}, h("b", {}, capital(it.status)), " by ", name(it.ruled_by.replace("staff:", "")), paid, ".", paidEarlier);
}

/** @param {Row} evidence */
const reversalStatus = ({ reversal }) =>
  reversal ? h("p", { class: "good" }, "The payment has been reversed.") : muted("A reversal takes the cash back from the payee. Compensation comes from the house.");

/** @param {Row} it */
function links(it) {
  const { transfer } = it.evidence;
  const wallets = transfer ? ["from", "to"].map((side) => [transfer[side].replace("wallet:", ""), transfer[`${side}_name`]]) : [];
  const players = Object.fromEntries([[it.claimant, it.claimant_name], [it.about, it.about_name], [it.with, it.with_name], ...wallets].filter(([id]) => id));
  return h("div", { class: "row" },
    subjectAddress(it) && h("a", { href: subjectAddress(it) }, it.match ? `Replay this ${it.subject}` : "See the tournament"),
    Object.entries(players).map(([id, called]) => h("a", { href: `#players/${id}` }, "Look up ", name(called))));
}

/** @param {Row} it */
const periodOf = ({ since, until }) => (since || until) && muted("It is about the time from ", since ? utc(since) : "the beginning", " until ", until ? utc(until) : "now", " UTC.");

/** A failure to read the witnesses does not hold up the rest of the evidence. @param {string} match @param {string} token */
const witnessesOf = (match, token) => read(`/v1/matches/${match}/witnesses`, { token }).then(
  cosigners, (error) => h("p", { class: "refusal" }, `The witnesses cannot be read now. ${error.message}`));

/** @param {HTMLElement} desk @param {string} id @param {Staff} staff */
export async function showDispute(desk, id, staff) {
  const { token } = staff;
  const load = () => withRetries(() => read(`/v1/disputes/${id}`, { token }), TRIES);
  const it = await load();
  const witnesses = it.match && part("Witnesses", h("div", { id: "witnesses", class: "stack" }, await witnessesOf(it.match, token)));
  const [marks, notes, evidence, assignee] = [h("span"), h("div"), h("div"), h("p", { id: "assignee" })];
  const [status, reversed] = [h("div", { role: "status", tabindex: -1 }), h("div", { role: "status" })];
  const trouble = h("p", { class: "refusal", role: "alert" });
  const isOperator = staff.role === "operator";
  const ruling = isOperator && rulingForms(it, token, changed, requireUnchanged);
  const casework = isOperator && caseworkForms(it, staff, changed);
  let reading = Promise.resolve();
  let drawnText = "";

  function show() {
    refill(marks, statusBadge(it));
    refill(notes, thread(it, it.claimant_name, (time) => [utc(time), " UTC"]));
    if (it.evidence.text !== drawnText) fill(evidence, evidenceOf(it, STAFF, witnesses));
    drawnText = it.evidence.text;
    refill(status, rulingStatus(it));
    refill(reversed, reversalStatus(it.evidence));
    refill(assignee, it.assignee ? ["Assigned to ", name(it.assignee_name), it.assignee === staff.id && " (you)", "."] : "Assigned to nobody.");
    if (isOperator) [ruling, casework].forEach(({ offer }) => offer());
  }
  /**
   * A command's response has no evidence, so that is read again. If the read fails, the command still happened.
   * @param {Row} changes
   */
  function changed(changes) {
    const pressed = document.activeElement;
    Object.assign(it, changes);
    fill(trouble);
    show();
    if (pressed.closest("form")?.hidden) status.focus({ preventScroll: true });
    reading = reading.then(load).then(
      (fresh) => {
        if (fresh.notes.length >= it.notes.length) Object.assign(it, fresh);
        show();
      },
      (error) => {
        fill(trouble, `Its evidence cannot be read again now. ${error.message}`);
      });
  }
  /** Cancels the press if the claimant has written meanwhile, or another operator has acted. */
  async function requireUnchanged() {
    const progress = () => `${it.notes.length} ${it.evidence.reversal?.id}`;
    await reading;
    const seen = progress();
    Object.assign(it, await load());
    show();
    fill(trouble, seen !== progress() && "Nothing was sent, since this dispute has changed meanwhile. Read it again, then choose.");
    if (seen !== progress()) throw new NotConfirmed();
  }

  show();
  fill(desk, queueLinks(id), h("article", { class: "stack" },
    h("div", { class: "row" }, h("h2", {}, name(it.claimant_name), ", about ", subjectOf(it, "their")), marks),
    twoColumns(
      [card("The complaint", notes, periodOf(it), links(it)), card("Evidence", evidence)],
      [
        card("Ruling", status, trouble, isOperator ? ruling.forms : muted("Only an operator can act on a dispute.")),
        it.transfer && card("Reversal", reversed, isOperator && ruling.reversal),
        card("Assignee and notes", assignee, isOperator && casework.forms),
      ],
      "Skip to the ruling")));
}
