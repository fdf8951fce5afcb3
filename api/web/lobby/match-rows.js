// A match or a tournament as a row of one of the lobby's lists.

import { replayAddress, tableAddress, tournamentAddress } from "../lib/address.js";
import { deadline, h, local, muted, names, written } from "../lib/dom.js";
import { count, signed } from "../lib/format.js";
import { gameTitle, terms } from "../lib/games.js";
import { canSit, checkInEnds, isDeclined, isMineToStart, isMyMove, isMyTurn, seatOf, winnersOf } from "../lib/seats.js";
import { canEnter, entrant, hasEntered, isOut, stageName, tournamentTerms } from "../lib/tournaments.js";

/** @param {Match} match @param {Player | null} me */
export const waitsFor = (match, me) => isMineToStart(match, me) || isMyTurn(match, me) || match.awaited.includes(me?.id);

/** @param {Match} match @param {Player | null} me @returns {Child} */
function afterTheEnd(match, me) {
  const mine = seatOf(match, me);
  if (match.status === "cancelled") return "cancelled";
  if (!mine) return match.winners.length ? ["won by ", names(winnersOf(match))] : "nobody won";
  const win = match.winners.length > 1 ? "you tied for the win" : "you won";
  return [match.winners.includes(mine.seat) ? win : "you did not win", mine.buy_in > 0 && `, ${signed(mine.stack - mine.buy_in)} CC`];
}

/** @param {Match} match @param {Player | null} me @returns {Child} */
function inPlay(match, me) {
  const [mine, until] = [seatOf(match, me), deadline(match.turn.deadline)];
  if (isMyMove(match, me)) return ["your turn, until ", until];
  if (isMyTurn(match, me)) return ["return to the table by ", until, match.round ? ", or you are out of the match" : ", or the match is cancelled"];
  if (!match.round) return "about to begin";
  // A seat is also marked as left when an operator removed its player, or they never sat down.
  const part = mine?.cashed_out ? "you are out; " : mine?.left ? "the clock plays for you; " : "";
  return `${part}round ${match.round} of ${match.options.rounds}`;
}

/** @param {Match} match @param {Player | null} me @returns {Child} */
function beforeTheStart(match, me) {
  const isAwaited = match.awaited.includes(me?.id);
  if (match.options.tournament) return [isAwaited ? "sit down by " : "waiting for its players until ", deadline(checkInEnds(match))];
  if (isAwaited) return `${match.rematch_of ? "a rematch" : "an invitation"}: a seat is kept for you`;
  if (match.rematch_of && isDeclined(match)) return "a rematch that was declined";
  const room = match.free_seats ? `${count(match.free_seats, "seat")} free` : match.awaited.length ? "its seats are kept for guests" : "full";
  return isMineToStart(match, me) ? `${room}; start when you are ready` : room;
}

/** @param {Child} heading @param {Child} details @param {string} href @param {string} label */
const row = (heading, details, href, label) => h("li", {}, h("div", {}, heading, muted(details)), h("a", { class: "link", href }, label));

/**
 * The lists are in the order in which matches were opened, so that is the time to show.
 * @param {Match} match @param {Player | null} me
 */
export function matchRow(match, me) {
  const standing = match.ended ? afterTheEnd(match, me) : match.status === "playing" ? inPlay(match, me) : beforeTheStart(match, me);
  const heading = [match.seats.length ? names(match.seats) : "A tournament's table", " · ", h(waitsFor(match, me) ? "strong" : "span", {}, standing)];
  const details = `${gameTitle(match.rules)} · ${terms(match)}`;
  if (match.ended) return row(heading, ["Opened ", local(match.created), " · ", details], replayAddress(match.id), "Replay");
  const label = isMyTurn(match, me) ? "Play" : seatOf(match, me) ? "Return" : canSit(match, me) ? "Join" : "Watch";
  return row(heading, details, tableAddress(match.id), label);
}

/** @param {Tournament} tournament @param {Player | null} me @returns {Child} */
function tournamentStanding(tournament, me) {
  if (tournament.champion) return tournament.champion === me?.id ? "you won" : ["won by ", entrant(tournament, tournament.champion)];
  if (tournament.status === "cancelled") return "cancelled";
  if (tournament.awaited.includes(me?.id)) return h("strong", {}, "an invitation: a place is kept for you");
  const progress = tournament.status === "open" ? `${tournament.entrants.length} of ${tournament.options.places} entered` : stageName(tournament, tournament.stages.length - 1).toLowerCase();
  return progress + (isOut(tournament, me) ? "; you are out" : hasEntered(tournament, me) ? "; you are in" : "");
}

/** @param {Tournament} tournament @param {Player | null} me */
export function tournamentRow(tournament, me) {
  const heading = [h("b", {}, written(tournament.title)), " · ", tournamentStanding(tournament, me)];
  const details = [tournament.ended && ["Opened ", local(tournament.created), " · "], "A tournament of ", entrant(tournament, tournament.host), ` · ${tournamentTerms(tournament)}`];
  return row(heading, details, tournamentAddress(tournament.id), canEnter(tournament, me) ? "Enter" : tournament.stages.length ? "Bracket" : "See");
}
