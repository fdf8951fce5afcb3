// A dispute's evidence, for its claimant and for staff. The server leaves out what a viewer may not see.

import { staffOnly } from "../lib/badges.js";
import { h, muted } from "../lib/dom.js";
import { saveFile } from "../lib/downloads.js";
import { button, copyButton } from "../lib/forms.js";
import { betweenPlayers, diceOfPlayers, wallet } from "./accounts.js";
import { part } from "./part.js";
import { checks, history, matches, seatKeys, settlements, steps } from "./play.js";
import { richSentence } from "./sentences.js";
import { timelines } from "./timeline.js";

/** The parts of each subject's evidence, most telling first. @type {Record<string, import("./part.js").Part[]>} */
const PARTS = {
  round: [checks, steps, seatKeys, timelines],
  match: [checks, settlements, steps, seatKeys, timelines],
  tournament: [history, matches, timelines],
  transfer: [timelines],
  self: [wallet, timelines, diceOfPlayers],
  player: [betweenPlayers, matches, timelines, diceOfPlayers],
};

/** @type {import("./part.js").Part} */
function summary({ evidence: { summary: forAll, staff_summary: forStaff = [] } }, viewer) {
  /** @param {string[]} sentences @param {string} kind */
  const points = (sentences, kind) => sentences.length > 0 && h("ul", { class: kind }, sentences.map((says) => h("li", {}, richSentence(says, viewer))));
  return part("What stands out",
    forAll.length + forStaff.length === 0 && muted("Nothing stands out."),
    points(forAll, "summary"),
    forStaff.length > 0 && muted("About the other players ", staffOnly()),
    points(forStaff, "summary for-staff"));
}

/** @param {Row} dispute */
function asText({ id, evidence: { text } }) {
  const block = h("pre", {}, text);
  return h("details", {}, h("summary", {}, "The evidence as text"),
    h("div", { class: "stack" }, h("div", { class: "row" }, copyButton("Copy the text", block), button("Download the text", () => saveFile(text, `ceelo-dispute-${id}.txt`))), block));
}

/** @param {Row} dispute @param {import("./part.js").Viewer} viewer @param {Child} [more] A part that is not from the evidence itself. */
export const evidenceOf = (dispute, viewer, more) =>
  h("div", { class: "stack evidence" }, summary(dispute, viewer), PARTS[dispute.subject].map((draw) => draw(dispute, viewer)), more, asText(dispute));
