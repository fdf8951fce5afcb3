// Shows a player what an auditor sees of them: their dice, and all that they won and lost.

import { replayAddress } from "../lib/address.js";
import { HOW_TO_READ, diceReport } from "../lib/dice-report.js";
import { dice } from "../lib/dice.js";
import { h, local, muted, name } from "../lib/dom.js";
import { cash, plain, subject } from "../lib/format.js";
import { gameTitle, settlingEvents } from "../lib/games.js";
import { firstRows } from "../lib/http.js";
import { lazySection, oneReply } from "../lib/lazy-section.js";

const settling = () => new RegExp(["^Cash", "SideBetSettled", ...settlingEvents()].join("|"));

/** @param {Row} row @param {Player} me */
function settlement(row, me) {
  const [own, other] = row.banker === me.id ? ["banker", "challenger"] : ["challenger", "banker"];
  const outcome = row.winner ? `${row.winner === me.id ? "Won" : "Lost"} ${cash(row.amount)} CC${row.multiple > 1 ? ` (${row.multiple} × ${cash(row.stake)})` : ""}` : "No cash moved";
  const how = row.bet
    ? [`betting that a player ${subject(row.on)} `, dice(row.challenger_dice)]
    : [dice(row[`${own}_dice`]), " against ", name(row[`${other}_name`]), " ", dice(row[`${other}_dice`])];
  return h("div", { class: "case" },
    h("p", {}, h("b", { class: row.winner === me.id && "good" }, outcome), " ", how),
    muted(h("a", { href: replayAddress(row.match, { version: row.version }) }, `${gameTitle(row.rules)}, round ${row.round}`), ` · ${plain(row.kind)} · `, local(row.time)));
}

/** @param {HTMLElement} container @param {Player} me */
export function showRecord(container, me) {
  const [own, { token }] = [`/v1/players/${me.id}`, me];
  const settlements = {
    first: 10,
    load: (/** @type {number} */ count) => firstRows(`${own}/settlements`, { token, query: { order: "newest" } }, count),
    draw: (/** @type {Row[]} */ rows) => h("div", { class: "stack" }, rows.length ? rows.map((row) => settlement(row, me)) : muted("Nothing yet.")),
  };
  container.append(
    lazySection("Are your dice fair?", oneReply(`${own}/dice`, { token }, (report) => h("div", { class: "stack" }, muted(HOW_TO_READ), diceReport(report, "stack"))), settling()),
    lazySection("All that you won and lost", settlements, settling()));
}
