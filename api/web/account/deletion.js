// The form with which a player deletes their own account.

import { commandForm } from "../lib/command-form.js";
import { h } from "../lib/dom.js";
import { field } from "../lib/fields.js";
import { FieldError } from "../lib/refusals.js";
import { finishDeletion } from "./after-deletion.js";

const EFFECTS = [
  "You are signed out everywhere, and you leave your matches and tournaments.",
  "Your cash, and anything that you still win, goes back to the house.",
  "Your names, your linked providers and the text that you wrote are erased. An open dispute about you delays this.",
  "The record of your matches and payments stays, under the name “a deleted player”.",
];

/** @param {Player} me */
export function deletionForm(me) {
  /** @param {Row} values @param {import("../lib/command-form.js").Send} send */
  async function remove({ word }, send) {
    if (word.toLowerCase() !== "delete") throw new FieldError({ word: "Type the word “delete”. Nothing was deleted." });
    return finishDeletion(await send(`/v1/players/${me.id}/deletion`, {}, { what: "the deletion of your account", token: me.token }));
  }
  const word = field("Type “delete” to confirm", "word", { required: true, whole: true, autocapitalize: "none", spellcheck: "false" });
  return h("details", {}, h("summary", {}, "Delete my account"),
    h("div", { class: "stack" },
      h("p", {}, h("b", {}, "This cannot be undone."), " Download your data first if you want a copy."),
      h("ul", { class: "effects" }, EFFECTS.map((effect) => h("li", {}, effect))),
      commandForm([word], { "Delete my account for good": remove }, { choose: true, kind: "danger" })));
}
