// A reply of /v1/odds, as a sentence about who is favoured.

import { ratio } from "./format.js";

/** @param {string} fraction */
export const percent = (fraction) => `${(100 * Math.abs(ratio(fraction))).toFixed(2)}%`;

/** Returns the empty string for a game whose odds the server does not know. @param {Row} odds */
export function edgeInWords({ contest, pot }) {
  if (pot) {
    const [first, last] = [pot.by_place[0], pot.by_place.at(-1)];
    return first === last ? "No seat has an edge." : `The first to throw wins ${percent(first)} of pots, and the last ${percent(last)}.`;
  }
  if (!contest) return "";
  const edge = ratio(contest.edge);
  if (!edge) return "The banker has no edge.";
  return edge > 0 ? `The banker's edge is ${percent(contest.edge)} of each stake.` : `The banker's edge is −${percent(contest.edge)} of each stake, so the challengers are favoured.`;
}
