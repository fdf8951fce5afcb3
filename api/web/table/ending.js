// The prompt and the controls of a match that has ended.

import { tournamentAddress } from "../lib/address.js";
import { h, names } from "../lib/dom.js";
import { cash, hasOlderRules, signed } from "../lib/format.js";
import { hasTwoPlayers, seatOf, winnersOf } from "../lib/seats.js";
import { rematchMoves } from "./rematch.js";

/** @typedef {import("./moves.js").Moves} Moves */

/** @param {Match} match @param {import("./moves.js").Viewer} viewer @param {Match | null} rematch @returns {Moves} */
export function afterTheEnd(match, { me, lack }, rematch) {
  if (match.options.tournament) return afterAPairing(match);
  const mine = seatOf(match, me);
  const winners = winnersOf(match);
  const outcome = winners.length ? [names(winners, " and "), winners.length > 1 ? " share the victory." : " wins the match."] : "Nobody wins.";
  const takings = mine?.buy_in > 0 && ` You take away ${cash(mine.stack)} CC (${signed(mine.stack - mine.buy_in)}).`;
  const prompt = [match.status === "finished" ? outcome : "This match was cancelled.", takings];
  return mine && !lack && hasTwoPlayers(match) ? { prompt, ...rematchMoves(match, me, rematch) } : { prompt };
}

/** @param {Match} match @returns {Moves} */
function afterAPairing(match) {
  const gone = match.seats.filter((seat) => seat.left);
  const winners = winnersOf(match);
  const controls = h("a", { class: "link", href: tournamentAddress(match.options.tournament) }, "Back to the bracket");
  if (match.status === "cancelled") return { prompt: "This match was cancelled. The bracket says what follows.", controls };
  if (gone.length && hasOlderRules(match)) return { prompt: [names(gone, " and "), " did not play to the end, so the score does not count."], controls };
  return { prompt: winners.length > 1 ? "A tie. It is played again, at a new table." : [names(winners), " wins the match."], controls };
}
