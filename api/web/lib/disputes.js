// A dispute as both its claimant and the desk show it.

import { replayAddress, tournamentAddress } from "./address.js";
import { badge, staffOnly } from "./badges.js";
import { h, muted, name, written } from "./dom.js";
import { cash, isolated } from "./format.js";
import { shortId } from "./ids.js";

/** @type {Record<string, string>} */
const VERBS = { note: "wrote", reopening: "reopened it" };

/** @param {Row} note */
const verbOf = ({ kind, decision, compensation }) => (decision ? `${decision} it${compensation ? `, with ${cash(compensation)} CC` : ""}` : (VERBS[kind] ?? kind));

/** @param {Row} row A row of the ledger. */
export const paymentOf = (row) => `${cash(row.amount)} CC from ${isolated(row.from_name)} to ${isolated(row.to_name)}`;

/** @param {Row} it */
export const statusBadge = ({ status }) => badge(status, status === "open" ? "doubt" : status === "upheld" ? "good" : "muted");

/**
 * Says what the dispute is about.
 * @param {Row} it @param {"your" | "their"} whose The word for the claimant's account. @param {(name: string) => Child} show
 */
export function subjectOf(it, whose, show = name) {
  if (it.subject === "round") return [`round ${it.round}`];
  if (it.subject === "match" || it.subject === "tournament") return [`${it.subject} ${shortId(it[it.subject])}`];
  if (it.subject === "transfer") return [it.evidence ? `the payment of ${paymentOf(it.evidence.transfer)}` : "a payment"];
  if (it.subject === "self") return [`${whose} own account`];
  return [show(it.about_name), ...(it.with ? [" and ", show(it.with_name)] : [])];
}

/** The address of the match or the tournament that the dispute is about, if any. @param {Row} it */
export const subjectAddress = ({ match, round, tournament }) => (match ? replayAddress(match, { round }) : tournament && tournamentAddress(tournament));

/**
 * The dispute's reason, and each later note, ruling and reopening.
 * @param {Row} it @param {string} claimant @param {(time: string) => Child} when
 */
export function thread(it, claimant, when) {
  /** @param {string} actor */
  const who = (actor) => (actor.startsWith("staff:") ? [name(actor.slice("staff:".length)), " (staff)"] : name(claimant));
  /** @param {Row} note @param {string} verb */
  const entry = ({ by, time, note, internal }, verb) => h("li", { class: internal && "internal-note" },
    muted(who(by), ` ${verb} · `, when(time), internal && [" ", staffOnly()]),
    h("p", { class: "written" }, note === "" ? written(note) : note));
  return h("ol", { class: "thread" },
    entry({ by: it.opened_by, time: it.opened, note: it.reason }, "opened it"),
    it.notes.map((/** @type {Row} */ note) => entry(note, note.internal ? "added an internal note" : verbOf(note))));
}
