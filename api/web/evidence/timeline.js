// An account's timeline as a table, in the evidence and on the player's page.

import { deskAddress } from "../lib/address.js";
import { badge, staffOnly } from "../lib/badges.js";
import { dataTable } from "../lib/data-table.js";
import { h, muted, written } from "../lib/dom.js";
import { cash, signed } from "../lib/format.js";
import { matchLink, tournamentLink } from "../lib/links.js";
import { part } from "./part.js";
import { richSentence } from "./sentences.js";

/** @typedef {import("./part.js").Viewer} Viewer */

/** Each kind of entry, in words. @type {Record<string, string>} */
export const KINDS = { cash: "cash", access: "sign-in", refusal: "refused move", sanction: "sanction", profile: "profile", dispute: "dispute" };
/** The kinds that most often explain a complaint. @type {Record<string, string>} */
const TONES = { access: "doubt", refusal: "bad", sanction: "bad" };

/** @param {Row} entry @param {Viewer} viewer */
function whatHappened({ kind, says, memo, match, round, tournament, dispute }, viewer) {
  return [
    kind in TONES && [badge(KINDS[kind], TONES[kind]), " "],
    richSentence(says, viewer),
    match && [" ", matchLink(match, { round })],
    tournament && [" ", tournamentLink(tournament)],
    dispute && viewer.isStaff && [" ", h("a", { href: deskAddress(`disputes/${dispute}`), class: "unbroken" }, "the dispute")],
    memo !== null && muted("“", written(memo), "”"),
  ];
}

/** @param {Viewer} viewer @returns {Columns} */
export const timelineColumns = (viewer) => ({
  [viewer.timeHeading]: (entry) => viewer.when(entry.time),
  "*What happened": (entry) => whatHappened(entry, viewer),
  "*By": (entry) => entry.by && richSentence(entry.by, viewer),
  "#Change": (entry) => entry.amount !== null && signed(entry.amount),
  "#Wallet": (entry) => entry.balance !== null && cash(entry.balance),
});

/** One table for each account, the claimant's first. @type {import("./part.js").Part} */
export function timelines({ claimant, evidence: { timeline, timeline_truncated: isTruncated } }, viewer) {
  const players = [...new Set([claimant, ...timeline.map((/** @type {Row} */ entry) => entry.player)])];
  const tables = players.map((player) => {
    const entries = timeline.filter((/** @type {Row} */ entry) => entry.player === player);
    if (!entries.length) return null;
    const title = viewer.isStaff ? ["The account of ", viewer.player(player, entries[0].name), player !== claimant && [" ", staffOnly()]] : "Your account";
    return part(title, dataTable(timelineColumns(viewer), entries, true));
  });
  const rest = viewer.isStaff ? "Each player's page has their whole timeline." : "Your wallet has every movement.";
  return [tables, isTruncated && muted(`Older entries are left out. ${rest}`)];
}
