// The tournament that a match belongs to: its stage, its prize, and what the match's result leads to.

import { h, written } from "../lib/dom.js";
import { cash } from "../lib/format.js";
import { read } from "../lib/http.js";
import { autoRefresh } from "../lib/refresh.js";
import { seatOf } from "../lib/seats.js";
import { TOURNAMENT_EVENTS, stageName } from "../lib/tournaments.js";
import { standing } from "../tournament/standing.js";

const WATCHING_SECONDS = 3;

/** @param {Tournament} tournament @param {Match} match @param {Player | null} me @returns {Child} */
export function tournamentLine(tournament, match, me) {
  const stage = tournament.stages.findIndex((pairings) => pairings.some(({ matches }) => matches.includes(match.id)));
  if (stage < 0) return null;
  const { winner, matches } = tournament.stages[stage].find((pairing) => pairing.matches.includes(match.id));
  const heading = h("b", {}, stageName(tournament, stage), " of ", written(tournament.title), ". ");
  // The tournament takes a moment to act on the end of a match.
  const hasMovedOn = match.ended && (tournament.ended || winner || matches.at(-1) !== match.id);
  if (hasMovedOn && (tournament.ended || seatOf(match, me))) return [heading, standing(tournament, me)];
  return [heading, tournament.pool > 0 && `The prize pool is ${cash(tournament.pool)} CC.`];
}

/**
 * Reports the tournament until it has ended.
 * @param {string} id @param {Reading} reading @param {(tournament: Tournament) => void} onRead
 */
export function watchTournament(id, { token }, onRead) {
  let hasEnded = false;
  async function refresh() {
    const tournament = await read(`/v1/tournaments/${id}`, { token });
    hasEnded = Boolean(tournament.ended);
    onRead(tournament);
  }
  autoRefresh(refresh, { on: TOURNAMENT_EVENTS, seconds: WATCHING_SECONDS, gap: 300, isWanted: () => !hasEnded });
}
