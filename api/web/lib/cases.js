// A dispute as both its claimant and the desk show it.

import { actForm } from "./act-form.js";
import { h, muted, name, written } from "./dom.js";
import { field } from "./fields.js";
import { cash, isolated } from "./words.js";

/** @typedef {import("./act-form.js").Send} Send */

/** @type {Record<string, string>} */
const VERBS = { note: "wrote", reopening: "reopened it" };

/** @param {Row} note */
const verbOf = ({ kind, decision, compensation }) => (decision ? `${decision} it${compensation ? `, with ${cash(compensation)} CC` : ""}` : (VERBS[kind] ?? kind));

/** @param {Row} row Of the ledger. */
export const paymentOf = (row) => `${cash(row.amount)} CC from ${isolated(row.from_name)} to ${isolated(row.to_name)}`;

/** What it is about. @param {Row} it @param {"your" | "their"} whose The claimant's. @param {(name: string) => Child} show */
export function subjectOf(it, whose, show = name) {
  if (it.subject === "round") return [`round ${it.round}`];
  if (it.subject === "transfer") return [it.evidence ? `the payment of ${paymentOf(it.evidence.transfer)}` : "a payment"];
  if (it.subject === "self") return [`${whose} own account`];
  return [show(it.about_name), ...(it.with ? [" and ", show(it.with_name)] : [])];
}

/** Its reason, and each note, ruling and reopening since. @param {Row} it @param {string} claimant @param {(time: string) => Child} when */
export function thread(it, claimant, when) {
  /** @param {string} actor */
  const who = (actor) => (actor.startsWith("staff:") ? [name(actor.slice("staff:".length)), " (staff)"] : name(claimant));
  /** @param {string} actor @param {string} verb @param {string} time @param {string} text */
  const entry = (actor, verb, time, text) => h("li", {}, muted(who(actor), ` ${verb} · `, when(time)), h("p", { class: "written" }, text === "" ? written(text) : text));
  return h("ol", { class: "thread" },
    entry(it.opened_by, "opened it", it.opened, it.reason),
    it.notes.map((/** @type {Row} */ note) => entry(note.by, verbOf(note), note.time, note.note)));
}

/** @param {string} id @param {string} token @param {(dispute: Row) => void} onDone */
export function noteForm(id, token, onDone) {
  /** @param {Row} values @param {Send} send */
  async function add(values, send) {
    onDone(await send(`/v1/disputes/${id}/notes`, values, { what: "your note on a dispute", token }));
    return "Your note is added.";
  }
  return actForm([field("A note", "note", { lines: true, required: true })], { "Add the note": add }, { quiet: true, clears: ["note"] });
}
