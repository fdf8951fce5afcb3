// One player's page: their standing, their timeline, and what an operator can do to them.

import { address } from "../lib/address.js";
import { badge } from "../lib/badges.js";
import { fill, h, muted, name, names } from "../lib/dom.js";
import { capital, cash, signed } from "../lib/format.js";
import { copyable } from "../lib/forms.js";
import { read } from "../lib/http.js";
import { withRetries } from "../lib/retry.js";
import { card, twoColumns } from "./layout.js";
import { deletionButton, exportButton } from "./personal-data.js";
import { playerActions } from "./player-actions.js";
import { timelineOf } from "./player-timeline.js";
import { queryView } from "./query-view.js";

const TRIES = 5;

/** Links to the player's rows in the other views. They take no period, so nothing recent is hidden. @param {string} id */
function links(id) {
  const queries = { ledger: { player: id }, settlements: { player: id }, dice: { player: id }, pairs: { player: id }, disputes: { player: id, status: "any" }, events: { stream: id } };
  return h("div", { class: "row" }, Object.entries(queries).map(([view, query]) => h("a", { href: address(`#${view}`, query) }, `Their ${view}`)));
}

/** @param {Row} player */
function standing({ balance, matches, wins, net }) {
  const facts = { wallet: `${cash(balance)} CC`, matches: cash(matches), wins: cash(wins), "net result": `${signed(net)} CC` };
  return Object.entries(facts).map(([term, value]) => h("div", {}, h("dt", {}, capital(term)), h("dd", {}, value)));
}

/** @param {HTMLElement} desk @param {string} id @param {Staff} staff */
export async function showPlayer(desk, id, staff) {
  const { token, role } = staff;
  const load = () => withRetries(() => read(`/v1/players/${id}`, { token }), TRIES);
  const player = await load();
  if (!desk.isConnected) return; // The timeline would take another view's filters.
  const [title, marks, facts] = [h("h2"), h("div", { class: "row", id: "marks" }), h("dl", { class: "facts" })];
  const [trouble, deletion] = [h("p", { class: "refusal", role: "alert" }), h("p", { class: "done", role: "status" })];
  const forLiving = h("div", { class: "stack acts" });
  const timeline = queryView("timeline", timelineOf(id), staff);
  let asked = 0;

  function show() {
    const former = player.former_names.map((/** @type {string} */ it) => ({ name: it }));
    fill(title, name(player.name));
    fill(marks,
      former.length > 0 && muted("formerly ", names(former)),
      Object.entries({ deleted: player.deleted, suspended: player.suspended, unranked: !player.ranked }).map(([word, applies]) => applies && badge(word, "bad")));
    fill(facts, standing(player));
    forLiving.hidden = Boolean(player.deleted);
  }
  /** If this read fails, the command before it still happened. */
  async function refresh() {
    const nth = ++asked;
    timeline.again();
    try {
      const fresh = await load();
      if (nth !== asked) return;
      Object.assign(player, fresh);
      fill(trouble);
    } catch (error) {
      if (nth === asked) fill(trouble, `These figures are from before your act, and cannot be read again now. ${error.message}`);
    }
    show();
  }
  /** @param {string} outcome */
  function deleted(outcome) {
    fill(deletion, outcome);
    refresh();
  }

  show();
  fill(forLiving, role === "operator" ? [playerActions(player, token, refresh), deletionButton(player, token, deleted)] : muted("Only an operator can act on a player."));
  fill(desk,
    h("div", { class: "row" }, title, marks),
    twoColumns(
      [card("Standing", facts, trouble, links(id), copyable("Id", id)), card("Timeline", timeline.content)],
      card("Act on this account", forLiving, exportButton(player, token), deletion),
      "Skip to the actions"));
  await timeline.drawn;
}
