// The lobby's lists of matches and tournaments, which stay current.

import { h, muted } from "../lib/dom.js";
import { newestRows } from "../lib/http.js";
import { liveList } from "../lib/live-lists.js";
import { TOURNAMENT_EVENTS } from "../lib/tournaments.js";
import { matchRow, tournamentRow, waitsFor } from "./match-rows.js";

const MAX_UNFINISHED = 200;
// Other people's tables and tournaments are in nobody's feed, so their lists are polled.
const POLL_SECONDS = { matches: 4, tournaments: 8, invitations: 15 };

/** @typedef {{queries: Row[], first: number, none: string}} List */

/** @param {HTMLElement[]} rows @param {string} none */
const listOf = (rows, none) => (rows.length ? h("ul", { class: "matches" }, rows) : muted(none));

/** @param {HTMLElement} container @param {Player | null} me @param {List} list @param {import("../lib/refresh.js").RefreshOptions} refreshOptions */
export function showMatches(container, me, { queries, first, none }, refreshOptions = { seconds: POLL_SECONDS.matches }) {
  liveList(container, {
    first,
    load: (count) => newestRows("/v1/matches", me?.token, queries, count),
    draw: (matches) => listOf(matches.map((match) => matchRow(match, me)), none),
  }, refreshOptions);
}

/** @param {HTMLElement} container @param {Player | null} me @param {List} list */
export function showTournaments(container, me, { queries, first, none }) {
  liveList(container, {
    first,
    load: (count) => newestRows("/v1/tournaments", me?.token, queries, count),
    draw: (tournaments) => listOf(tournaments.map((tournament) => tournamentRow(tournament, me)), none),
  }, { on: TOURNAMENT_EVENTS, seconds: POLL_SECONDS.tournaments });
}

/** The matches that wait for the player come first. @param {HTMLElement} container @param {Player} me */
export function showUnfinishedMatches(container, me) {
  const queries = ["open", "playing"].map((status) => ({ status, player: me.id }));
  /** @param {Match[]} matches */
  function draw(matches) {
    const sorted = matches.toSorted((a, b) => Number(waitsFor(b, me)) - Number(waitsFor(a, me)));
    return listOf(sorted.map((match) => matchRow(match, me)), "You are not at any table.");
  }
  liveList(container, { first: MAX_UNFINISHED, load: (count) => newestRows("/v1/matches", me.token, queries, count), draw }, { on: /./ });
}

/**
 * Lists the invitations to matches and to tournaments. Its card shows only while there are any.
 * @param {HTMLElement} container @param {Player} me
 */
export function showInvitations(container, me) {
  /** @param {number} count */
  async function load(count) {
    const [matches, tournaments] = await Promise.all(["/v1/matches", "/v1/tournaments"].map((path) => newestRows(path, me.token, [{ guest: "me" }], count)));
    const items = [...matches.items.map((match) => matchRow(match, me)), ...tournaments.items.map((tournament) => tournamentRow(tournament, me))];
    return { items, hasMore: matches.hasMore || tournaments.hasMore };
  }
  /** @param {HTMLElement[]} rows */
  function draw(rows) {
    container.closest("section").hidden = !rows.length;
    return listOf(rows, "");
  }
  liveList(container, { first: 10, load, draw }, { on: /^(Match|Tournament|Pairing|Place|Seat|Player)/, seconds: POLL_SECONDS.invitations });
}
