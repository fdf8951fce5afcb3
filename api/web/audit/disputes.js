// The queue of disputes, each with its evidence and its ruling.

import { command } from "../lib/client.js";
import { fill, h, muted, name, utc } from "../lib/dom.js";
import { amount, field, form } from "../lib/forms.js";
import { replayAddress } from "../lib/match.js";
import { cards, paged } from "../lib/sheet.js";
import { cash } from "../lib/words.js";
import { party, question } from "./question.js";

function ruling(it) {
  const paid = it.compensation > 0 && `, with ${cash(it.compensation)} CC`;
  return h("p", {}, h("b", {}, it.status === "upheld" ? "Upheld" : "Rejected"), " by ",
    name(it.ruled_by.replace("staff:", "")), paid, ": ", name(it.note));
}

function disputeCard(it, { token, role }) {
  const outcome = h("div", { role: "status" });
  async function rule(values) {
    fill(outcome, ruling(await command(`/v1/disputes/${it.id}/ruling`, values, { token })));
  }
  const decisions = { "": "Choose…", rejected: "Reject", upheld: "Uphold" };
  const fields = [field("Note to the claimant", "note", { lines: true }), field("Decision", "decision", { options: decisions }), amount("Compensation", "compensation")];
  const { verified, text } = it.evidence;
  return h("article", { class: "card stack" },
    h("h3", {}, name(it.claimant_name), ` disputes round ${it.round}`),
    muted(utc(it.opened), " UTC · ", h("a", { href: replayAddress(it.match, { round: it.round }) }, "Replay this round")),
    h("p", {}, "“", name(it.reason), "”"),
    h("p", { class: verified ? "good" : "bad" }, verified ? "✓ The match passes every check." : "✗ The match fails a check."),
    h("details", { open: !it.ruled }, h("summary", {}, "Evidence"), h("pre", {}, text)),
    fill(outcome, it.ruled ? ruling(it) : role === "operator" && form(fields, { Rule: rule })));
}

export const disputes = question({
  about: "Oldest first. A ruling is final.",
  filters: () => [
    field("Status", "status", { options: { open: "open", upheld: "upheld", rejected: "rejected", "": "any" } }),
    party("Claimant", "player"),
  ],
  answer: ({ token, query }, staff) =>
    paged("/v1/disputes", { token, query: { ...query, limit: 10 } },
      (found) => cards((dispute) => disputeCard(dispute, staff), found), "No such dispute."),
});
