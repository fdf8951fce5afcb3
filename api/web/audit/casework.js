// An operator's work on a dispute short of a ruling: its assignment, and notes.

import { staffOnly } from "../lib/badges.js";
import { commandButton, commandForm } from "../lib/command-form.js";
import { h } from "../lib/dom.js";
import { field } from "../lib/fields.js";
import { withDraft } from "./drafts.js";
import { staffOptions } from "./roster.js";

/** @typedef {import("../lib/command-form.js").Send} Send */

/**
 * Returns the forms, and the function that shows those which apply.
 * @param {Row} it The dispute, which the caller keeps current. @param {Staff} staff @param {(dispute: Row) => void} onDone
 */
export function caseworkForms(it, { id: ownId, token }, onDone) {
  const path = `/v1/disputes/${it.id}`;
  /** @param {string | null} assignee @param {Send} send */
  const assign = (assignee, send) => send(`${path}/assignment`, { assignee }, { what: "your assignment of a dispute", token }).then(onDone);
  const take = commandButton("Assign to me", (send) => assign(ownId, send), { quiet: true });
  const options = [["", "Choose…"], ["none", "nobody"], ...staffOptions(({ role, revoked }) => role === "operator" && !revoked)];
  const handOver = commandForm([field("New assignee", "assignee", { options, required: true })],
    { Assign: ({ assignee }, send) => assign(assignee === "none" ? null : assignee, send) }, { quiet: true, clears: "all" });

  /**
   * Each audience has its own form, so no forgotten tick can send an internal note to the claimant.
   * @param {boolean} internal @param {string} label @param {string} verb @param {string} hint
   */
  function noteForm(internal, label, verb, hint) {
    /** @param {Row} values @param {Send} send */
    async function add({ note }, send) {
      onDone(await send(`${path}/notes`, { note, internal }, { what: `your ${internal ? "internal " : ""}note on a dispute`, token }));
      return "Your note is added.";
    }
    return withDraft(`${it.id}.${label}`, commandForm([field(label, "note", { lines: true, required: true, hint })], { [verb]: add }, { quiet: true, clears: "all" }));
  }
  /** A draft is never folded out of sight. @param {Child} title @param {HTMLFormElement} form */
  const folded = (title, form) => h("details", { open: Boolean(form.querySelector("textarea")?.value) }, h("summary", {}, title), form);

  return {
    forms: h("div", { class: "stack acts" },
      take,
      folded("Assign to somebody else", handOver),
      folded(["Write an internal note ", staffOnly()], noteForm(true, "Internal note", "Add the internal note", "The claimant never sees it.")),
      folded("Write to the claimant without ruling", noteForm(false, "Message to the claimant", "Send to the claimant", "It is in their news at once."))),
    offer() {
      take.hidden = it.assignee === ownId;
      take.rest(); // A ruling's form may have gone, and left this button under a finger that taps again.
    },
  };
}
