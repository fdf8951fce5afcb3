// The tournament that a match belongs to: its stage, its prize, and what the match's result leads to.

import { TOURNAMENT_EVENTS, stageName } from "../lib/cups.js";
import { h, written } from "../lib/dom.js";
import { keepFresh } from "../lib/fresh.js";
import { read } from "../lib/http.js";
import { seatOf } from "../lib/seats.js";
import { cash } from "../lib/words.js";
import { standing } from "../tournament/standing.js";

const WATCHING_SECONDS = 3;

/** @param {Tournament} cup @param {Match} match @param {Player | null} me @returns {Child} */
export function cupLine(cup, match, me) {
  const stage = cup.stages.findIndex((pairings) => pairings.some(({ matches }) => matches.includes(match.id)));
  if (stage < 0) return null;
  const { winner, matches } = cup.stages[stage].find((pairing) => pairing.matches.includes(match.id));
  const heading = h("b", {}, stageName(cup, stage), " of ", written(cup.title), ". ");
  // The tournament takes a moment to act on the end of a match.
  const hasMovedOn = match.ended && (cup.ended || winner || matches.at(-1) !== match.id);
  if (hasMovedOn && (cup.ended || seatOf(match, me))) return [heading, standing(cup, me)];
  return [heading, cup.pool > 0 && `The prize pool is ${cash(cup.pool)} CC.`];
}

/** Reports the tournament until it has ended. @param {string} id @param {Reading} reading @param {(cup: Tournament) => void} onRead */
export function watchCup(id, { token }, onRead) {
  let hasEnded = false;
  async function look() {
    const cup = await read(`/v1/tournaments/${id}`, { token });
    hasEnded = Boolean(cup.ended);
    onRead(cup);
  }
  keepFresh(look, { on: TOURNAMENT_EVENTS, seconds: WATCHING_SECONDS, gap: 300, isWanted: () => !hasEnded });
}
