// Questions about a player's seat at a table, and about the start of its match.

import { hasOlderRules } from "./format.js";
import { tabStore } from "./storage.js";

const TO_START = "ceelo.to-start";

/** @param {Match} match @param {Player | null} me */
export const seatOf = (match, me) => match.seats.find((seat) => seat.player === me?.id);

/** @param {Match} match @param {Player | null} me */
export const isMyTurn = (match, me) => Boolean(match.turn) && match.turn.seat === seatOf(match, me)?.seat;

/** The table's page takes these turns by itself. @param {Turn} turn */
export const isAutomatic = (turn) => turn.action === "ready" || turn.action === "reveal";

/** @param {Match} match @param {Player | null} me */
export const isMyMove = (match, me) => isMyTurn(match, me) && !isAutomatic(match.turn);

/** @param {Match} match @param {Player | null} me */
export const canSit = (match, me) => !seatOf(match, me) && (match.free_seats > 0 || match.awaited.includes(me?.id));

/** The time until which a tournament's match waits for its players. @param {Match} match */
export const checkInEnds = (match) => new Date(Date.parse(match.created) + 1000 * match.options.check_in_seconds).toISOString();

/** What happens to a player who is absent from a tournament's match. @param {Match} match */
export const ifAbsent = (match) => (hasOlderRules(match) ? "you are out of the tournament" : "the clock throws for you");

/** @param {Match} match @param {Player | null} me */
export const isHost = (match, me) => seatOf(match, me)?.seat === 0 && !match.options.tournament;

/** @param {Match} match */
export const winnersOf = (match) => match.winners.map((seat) => match.seats[seat]);

/** @param {Match} match */
export const isFull = (match) => !match.free_seats && !match.awaited.length;

/** @param {Match} match */
export const hasTwoPlayers = (match) => match.seats.length + match.options.bots >= 2;

/** Whether the match has guests, and none of them is seated or still awaited. @param {Match} match */
export const isDeclined = ({ seats, awaited, options }) =>
  seats.length === 1 && !awaited.length && options.guests.some((/** @type {string} */ guest) => guest !== seats[0].player);

/** Whether the match waits for the viewer, as its host, to press Start. @param {Match} match @param {Player | null} me */
export const isMineToStart = (match, me) => match.status === "open" && isHost(match, me) && !match.options.auto_start && hasTwoPlayers(match);

/** Leaves the start of the match to the table's page, so that the player sees the first throws. @param {string} match */
export const startOnArrival = (match) => tabStore.set(TO_START, match);

/** Whether `startOnArrival` named this match. Only the first call returns true. @param {string} match */
export const isToStart = (match) => tabStore.take(TO_START) === match;
