// What an operator can do to one player.

import { signInAddress } from "../lib/address.js";
import { commandForm, requireConfirmation } from "../lib/command-form.js";
import { complaintForm, paymentField } from "../lib/complaint-form.js";
import { fill, h } from "../lib/dom.js";
import { amount, field } from "../lib/fields.js";
import { cash, isolated } from "../lib/format.js";
import { copyable } from "../lib/forms.js";
import { withDraft } from "./drafts.js";
import { reversalForm } from "./reversal-form.js";

/** @typedef {import("../lib/command-form.js").Send} Send */

/** @param {Row} player `onDone` keeps this current. @param {string} token @param {() => void} onDone */
export function playerActions(player, token, onDone) {
  const own = `/v1/players/${player.id}`;
  const called = () => isolated(player.name);
  /** @param {Send} send @param {string} path @param {Row} body @param {string} what */
  async function act(send, path, body, what) {
    const reply = await send(path, body, { what, token });
    onDone();
    return reply;
  }

  /** @param {Row} values @param {Send} send */
  async function grant(values, send) {
    const terms = `${cash(values.amount)} CC to ${called()}`;
    await act(send, "/v1/grants", { to: player.id, ...values }, `your grant of ${terms}`);
    return `Granted ${terms}.`;
  }
  /** @param {Row} values @param {Send} send */
  async function reclaim(values, send) {
    const terms = `${cash(values.amount)} CC from ${called()}`;
    await act(send, "/v1/reclaims", { from: player.id, ...values }, `your reclaim of ${terms}`);
    return `Reclaimed ${terms}.`;
  }
  /** @param {Row} values @param {Send} send */
  async function rename(values, send) {
    if (values.forget) requireConfirmation(`Rename ${called()}, and erase this name and all their former ones? They cannot be brought back.`);
    player.name = (await act(send, `${own}/name`, values, `your renaming of ${called()}`)).name;
    return `Renamed to ${called()}.`;
  }
  /** @param {Row} values @param {Send} send */
  async function suspend({ memo }, send) {
    requireConfirmation(`Suspend ${called()}? They leave every unfinished match at once, and the clock plays out their bets. They are out of their tournaments, with their fees back. Lifting the suspension undoes neither.`);
    await act(send, `${own}/suspension`, { suspended: true, memo }, `your suspension of ${called()}`);
    return "Suspended.";
  }
  /** @param {Row} values @param {Send} send */
  async function lift({ memo }, send) {
    await act(send, `${own}/suspension`, { suspended: false, memo }, `your lifting of ${called()}'s suspension`);
    return "Lifted.";
  }
  /** @param {boolean} ranked */
  const setRanking = (ranked) => async (/** @type {Row} */ { memo }, /** @type {Send} */ send) => {
    await act(send, `${own}/ranking`, { ranked, memo }, `your ${ranked ? "ranking" : "unranking"} of ${called()}`);
    return ranked ? "They are on the scoreboards." : "They are on no scoreboard.";
  };
  // The link is outside the form, so that a later press that is declined or refused does not wipe it.
  const newLink = h("div", { class: "stack", role: "status" });
  /** @param {Row} values @param {Send} send */
  async function replaceToken(values, send) {
    requireConfirmation(`Replace ${called()}'s token? They are signed out everywhere, and their sign-in link stops working. You get the new link, once, to give to them.`);
    const reply = await act(send, `${own}/token`, values, `your replacement of ${called()}'s token`);
    fill(newLink, h("p", { class: "good" }, "The old token no longer works."), copyable("Their new sign-in link, shown once", signInAddress(reply.token)));
  }
  const payment = paymentField(player.id, token);
  const chosen = (/** @type {Row} */ { transfer }) => ({ id: transfer, words: payment.querySelector("option:checked").textContent });
  function reversed() {
    payment.load();
    onDone();
  }

  /**
   * Each form is reset after use, so that no memo or tick of one command is sent with the next.
   * @param {string} title @param {Child[]} fields @param {Parameters<typeof commandForm>[1]} buttons
   */
  function section(title, fields, buttons) {
    const formOptions = Object.keys(buttons).length > 1 ? { choose: true } : { quiet: true };
    return h("div", { class: "stack act" }, h("h4", {}, title), withDraft(`${player.id}.${title}`, commandForm(fields, buttons, { ...formOptions, clears: "all" })));
  }
  return [
    section("Cash", [amount("Amount", "amount", { least: 1 }), field("Memo", "memo", { required: true })], { Grant: grant, Reclaim: reclaim }),
    section("Name", [field("New name", "name", { required: true, whole: true }), field("Erase former names", "forget", { type: "checkbox" })], { Rename: rename }),
    section("Suspension", [field("Reason", "memo", { required: true, whole: true })], { Suspend: suspend, "Lift the suspension": lift }),
    section("Scoreboards", [field("Why their rank changes", "memo", { required: true, whole: true })], { Unrank: setRanking(false), "Rank again": setRanking(true) }),
    section("Sign-in", [field("Why they need a new token", "memo", { whole: true }), field("Unlink their providers too, as after a theft", "unlink", { type: "checkbox" })], { "Replace their token": replaceToken }),
    newLink,
    h("details", { class: "act", ontoggle: payment.load }, h("summary", {}, "Reverse a payment"), reversalForm(payment, chosen, token, reversed)),
    complaintForm(player.id, token, true),
  ];
}
