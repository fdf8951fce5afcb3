// The queue of disputes, each with its evidence and its ruling.

import { actForm, confirmed } from "../lib/act-form.js";
import { replayAddress } from "../lib/address.js";
import { fill, h, muted, name, utc } from "../lib/dom.js";
import { amount, field } from "../lib/fields.js";
import { Mistake } from "../lib/refusals.js";
import { pagedCards } from "../lib/sheet.js";
import { cash, isolated } from "../lib/words.js";
import { party } from "./filters.js";

/** @param {Row} it */
function ruling(it) {
  const paid = it.compensation > 0 && `, with ${cash(it.compensation)} CC`;
  return h("p", {}, h("b", {}, it.status === "upheld" ? "Upheld" : "Rejected"), " by ",
    name(it.ruled_by.replace("staff:", "")), paid, ": ", name(it.note));
}

/** @param {Row} it @param {Staff} staff */
function disputeCard(it, { token, role }) {
  const outcome = h("div", { role: "status" });
  /** @param {Row} values @param {import("../lib/act-form.js").Send} send */
  async function rule(values, send) {
    const [claimant, upholds] = [isolated(it.claimant_name), values.decision === "upheld"];
    if (values.compensation && !upholds) throw new Mistake({ compensation: "Only an upheld dispute pays compensation." });
    const pays = values.compensation ? `The house pays them ${cash(values.compensation)} CC.` : "No compensation is paid.";
    confirmed(`${upholds ? "Uphold" : "Reject"} ${claimant}'s dispute of round ${it.round}? ${pays} A ruling is final.`);
    fill(outcome, ruling(await send(`/v1/disputes/${it.id}/ruling`, values, { what: `your ruling on ${claimant}'s dispute`, token })));
  }
  const fields = [
    field("Note to the claimant", "note", { lines: true, required: true }),
    field("Decision", "decision", { options: { "": "Choose…", rejected: "Reject", upheld: "Uphold" }, required: true }),
    amount("Compensation", "compensation", { required: false }),
  ];
  const { verified, text } = it.evidence;
  return h("article", { class: "card stack" },
    h("h3", {}, name(it.claimant_name), ` disputes round ${it.round}`),
    muted(utc(it.opened), " UTC · ", h("a", { href: replayAddress(it.match, { round: it.round }) }, "Replay this round")),
    h("p", {}, "“", name(it.reason), "”"),
    h("p", { class: verified ? "good" : "bad" }, verified ? "✓ The match passes every check." : "✗ The match fails a check."),
    h("details", { open: !it.ruled }, h("summary", {}, "Evidence"), h("pre", {}, text)),
    fill(outcome, it.ruled ? ruling(it) : role === "operator" && actForm(fields, { Rule: rule })));
}

/** @type {import("./question.js").Question} */
export const disputes = {
  about: "Oldest first. A ruling is final.",
  filters: () => [
    field("Status", "status", { options: { open: "open", upheld: "upheld", rejected: "rejected", any: "any" } }),
    party("Claimant", "player"),
  ],
  answer({ token, query }, staff) {
    const status = query.status === "any" ? null : query.status;
    return pagedCards("/v1/disputes", { token, query: { ...query, status } }, (dispute) => disputeCard(dispute, staff), "No such dispute.");
  },
};
