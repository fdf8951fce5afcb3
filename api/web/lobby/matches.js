// The lobby's lists of matches: the player's own, and everyone's.

import { replayAddress, tableAddress } from "../lib/address.js";
import { byId, h, local, muted, names } from "../lib/dom.js";
import { gameTitle, terms } from "../lib/games.js";
import { firstRows } from "../lib/http.js";
import { canSit, checkInEnds, hasTwoPlayers, isHost, isMyMove, isMyTurn, seatOf, winnersOf } from "../lib/seats.js";
import { liveList } from "../lib/sheet.js";
import { count, signed } from "../lib/words.js";

const MOST_UNFINISHED = 100;
const PUBLIC_SECONDS = 4; // other people's tables are in nobody's feed

/** @param {Player | null} me @param {Row} query @param {number} rows @returns {Promise<{items: Match[], hasMore: boolean}>} */
const matches = (me, query, rows) => firstRows("/v1/matches", { token: me?.token, query }, rows);

/** @param {Match} match @param {Player | null} me */
function waitsFor(match, me) {
  if (match.status === "open" && isHost(match, me)) return !match.options.auto_start && hasTwoPlayers(match);
  return isMyTurn(match, me) || match.awaited.includes(me?.id);
}

/** @param {Match} match @param {Player | null} me @returns {Child} */
function standing(match, me) {
  const mine = seatOf(match, me);
  if (match.status === "cancelled") return "cancelled";
  if (match.ended && mine) return `${match.winners.includes(mine.seat) ? "you won" : "you did not win"}, ${signed(mine.stack - mine.buy_in)} CC`;
  if (match.ended) return match.winners.length ? ["won by ", names(winnersOf(match))] : "nobody won";
  if (isMyTurn(match, me) && !isMyMove(match, me)) return ["return to the table by ", local(match.turn.deadline, "medium"), match.round ? ", or you are out of the match" : ", or the match is cancelled"];
  if (isMyTurn(match, me)) return ["your turn, until ", local(match.turn.deadline, "medium")];
  if (match.status === "playing" && !match.round) return "about to begin";
  if (match.status === "playing") return `${mine?.left ? "you left; " : mine?.cashed_out ? "you are out; " : ""}round ${match.round} of ${match.options.rounds}`;
  if (match.options.tournament) return [match.awaited.includes(me?.id) ? "sit down by " : "waiting for its players until ", local(checkInEnds(match), "medium")];
  if (match.awaited.includes(me?.id)) return `${match.rematch_of ? "a rematch" : "an invitation"}: a seat is kept for you`;
  const room = match.free_seats ? `${count(match.free_seats, "seat")} free` : match.awaited.length ? "its seats are kept for guests" : "full";
  return waitsFor(match, me) ? `${room}; start when you are ready` : room;
}

/** @param {Match} match @param {Player | null} me */
function link(match, me) {
  if (match.ended) return h("a", { href: replayAddress(match.id) }, "Replay");
  const label = isMyTurn(match, me) ? "Play" : seatOf(match, me) ? "Return" : canSit(match, me) ? "Join" : "Watch";
  return h("a", { href: tableAddress(match.id) }, label);
}

/** @param {Player | null} me @param {string} none */
const drawer = (me, none) => (/** @type {Match[]} */ rows) =>
  rows.length ? h("ul", { class: "matches" }, rows.map((match) => h("li", {},
    h("div", {},
      match.seats.length ? names(match.seats) : "A tournament's table", " · ", h(waitsFor(match, me) ? "strong" : "span", {}, standing(match, me)),
      muted(match.ended && [local(match.ended), " · "], `${gameTitle(match.rules)} · ${terms(match)}`)),
    link(match, me)))) : muted(none);

/** @param {Player} me */
export function showOwnMatches(me) {
  /** Those that wait for the player come first, and mark the tab's title. */
  async function unfinished() {
    const queries = [{ guest: "me" }, { status: "open", player: me.id }, { status: "playing", player: me.id }];
    const pages = await Promise.all(queries.map((query) => matches(me, query, MOST_UNFINISHED)));
    const all = [...new Map(pages.flatMap(({ items }) => items).map((match) => [match.id, match])).values()];
    const waiting = all.filter((match) => waitsFor(match, me));
    document.title = waiting.length ? `● ${waiting.length} waiting for you · Ceelo` : "Ceelo";
    return { items: [...waiting, ...all.filter((match) => !waiting.includes(match))], hasMore: false };
  }

  /** @param {number} rows */
  async function past(rows) {
    const pages = await Promise.all(["finished", "cancelled"].map((status) => matches(me, { status, player: me.id }, rows)));
    const all = pages.flatMap(({ items }) => items).sort((a, b) => b.created.localeCompare(a.created));
    return { items: all.slice(0, rows), hasMore: all.length > rows || pages.some((page) => page.hasMore) };
  }

  const none = "None now. Invitations, and your turns, show here.";
  liveList(byId("own"), { first: 0, load: unfinished, draw: drawer(me, none) }, { on: /./, seconds: 15, unseen: true });
  liveList(byId("past"), { first: 3, load: past, draw: drawer(me, "None yet.") }, { on: /^Match(Finished|Cancelled)/ });
}

/** @param {Player | null} me */
export function showTables(me) {
  /** @param {string} status @param {number} first @param {string} none */
  const list = (status, first, none) =>
    liveList(byId(status), { first, load: (rows) => matches(me, { status }, rows), draw: drawer(me, none) }, { seconds: PUBLIC_SECONDS });
  list("open", 12, "No table is open.");
  list("playing", 5, "No match is in play.");
  list("finished", 3, "No match has been finished yet.");
}
