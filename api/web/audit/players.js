// Finding a player, and the support desk's acts on them.

import { actForm, confirmed } from "../lib/act-form.js";
import { signInAddress } from "../lib/address.js";
import { complaintForm, paymentField } from "../lib/complaint.js";
import { fill, h, muted, name, names } from "../lib/dom.js";
import { amount, field } from "../lib/fields.js";
import { copyable } from "../lib/forms.js";
import { patiently } from "../lib/fresh.js";
import { read } from "../lib/http.js";
import { pagedCards } from "../lib/sheet.js";
import { cash, isolated, signed } from "../lib/words.js";
import { addressInPeriod } from "./carrying.js";
import { deletionButton, exportButton } from "./personal-data.js";
import { reversalForm } from "./reversing.js";

/** @typedef {import("../lib/act-form.js").Send} Send */

/** @param {Row} player Kept current by `onDone`. @param {string} token @param {() => void} onDone */
function acts(player, token, onDone) {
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
    if (values.forget) confirmed(`Rename ${called()}, and erase this name and all their former ones? They cannot be brought back.`);
    player.name = (await act(send, `${own}/name`, values, `your renaming of ${called()}`)).name;
    return `Renamed to ${called()}.`;
  }
  /** @param {Row} values @param {Send} send */
  async function suspend({ memo }, send) {
    confirmed(`Suspend ${called()}? They leave every unfinished match at once, and the clock plays out their bets. They are out of their tournaments, with their fees back. Lifting the suspension undoes neither.`);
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
  // Outside the form, so that a later press that is declined or refused does not wipe it.
  const newLink = h("div", { class: "stack", role: "status" });
  /** @param {Row} values @param {Send} send */
  async function replaceToken(values, send) {
    confirmed(`Replace ${called()}'s token? They are signed out everywhere, and their sign-in link stops working. You get the new link, once, to give to them.`);
    const reply = await act(send, `${own}/token`, values, `your replacement of ${called()}'s token`);
    fill(newLink, h("p", { class: "good" }, "The old token no longer works."), copyable("Their new sign-in link, shown once", signInAddress(reply.token)));
  }
  const payment = paymentField(player.id, token);
  const chosen = (/** @type {Row} */ { transfer }) => ({ id: transfer, words: payment.querySelector("option:checked").textContent });
  function reversed() {
    payment.load();
    onDone();
  }

  return [
    actForm([amount("Amount", "amount", { least: 1 }), field("Memo", "memo", { required: true })], { Grant: grant, Reclaim: reclaim }, { choose: true, clears: ["amount"] }),
    actForm([field("New name", "name", { required: true }), field("Erase former names", "forget", { type: "checkbox" })], { Rename: rename }, { quiet: true, clears: ["name"] }),
    actForm([field("Reason", "memo", { required: true })], { Suspend: suspend, "Lift the suspension": lift }, { choose: true, clears: ["memo"] }),
    actForm([field("Why their rank changes", "memo", { required: true })], { Unrank: setRanking(false), "Rank again": setRanking(true) }, { choose: true, clears: ["memo"] }),
    actForm([field("Why they need a new token", "memo"), field("Unlink their providers too, as after a theft", "unlink", { type: "checkbox" })], { "Replace their token": replaceToken }, { quiet: true, clears: ["memo"] }),
    newLink,
    h("details", { ontoggle: payment.load }, h("summary", {}, "Reverse a payment"), reversalForm(payment, chosen, token, reversed)),
    complaintForm(player.id, token, true),
  ];
}

/** @param {Row} player @param {Staff} staff */
function playerCard(player, { token, role }) {
  const title = h("summary");
  const facts = h("p");
  const deletion = h("p", { class: "done", role: "status" });
  const forLiving = h("div", { class: "stack" });
  let asked = 0;

  function showNames() {
    const former = player.former_names.map((/** @type {string} */ it) => ({ name: it }));
    fill(title, name(player.name), former.length > 0 && h("span", { class: "muted" }, " · formerly ", names(former)), player.deleted && h("b", { class: "bad" }, " · deleted"));
    forLiving.hidden = Boolean(player.deleted);
  }
  /** A read that fails says nothing of the act before it. */
  async function refresh() {
    const nth = ++asked;
    fill(facts, "Reading their figures…");
    try {
      const it = await patiently(() => read(`/v1/players/${player.id}`, { token }), 5);
      if (nth !== asked) return;
      Object.assign(player, it);
      fill(facts, `Wallet ${cash(it.balance)} CC · matches ${it.matches} · wins ${it.wins} · net ${signed(it.net)}`, it.suspended && h("b", { class: "bad" }, " · suspended"), !it.ranked && h("b", { class: "bad" }, " · unranked"));
    } catch (error) {
      if (nth === asked) fill(facts, `Their figures cannot be read now. ${error.message}`);
    }
    showNames();
  }
  /** @param {string} outcome */
  function deleted(outcome) {
    fill(deletion, outcome);
    refresh();
  }
  function ontoggle() {
    if (card.open) refresh();
    if (card.children.length > 1) return;
    const queries = { settlements: { player: player.id }, ledger: { player: player.id }, pairs: { player: player.id }, dice: { player: player.id }, disputes: { player: player.id, status: "any" }, events: { stream: player.id } };
    const links = Object.entries(queries).map(([key, query]) => h("a", { href: addressInPeriod(key, query) }, `Their ${key}`));
    fill(forLiving, role === "operator" ? [acts(player, token, refresh), deletionButton(player, token, deleted)] : muted("Only an operator can act on a player."));
    card.append(h("div", { class: "stack" }, facts, h("div", { class: "row" }, links), copyable("Id", player.id), exportButton(player, token), forLiving, deletion));
  }
  showNames();
  const card = h("details", { class: "card", ontoggle }, title);
  return card;
}

/** @type {import("./question.js").Question} */
export const players = {
  about: "Find a player by any part of a present or former name.",
  verb: "Find",
  filters: () => [field("Name", "q")],
  answer: (reading, staff) => pagedCards("/v1/players", reading, (player) => playerCard(player, staff), "Nobody has or had such a name."),
};
