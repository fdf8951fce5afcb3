// At a sealed table the page answers the ready check, and gives the player's share of the dice, by itself.

import { pause } from "../client/src/retry.js";
import { sendCommand } from "../lib/commands.js";
import { path } from "../lib/current-match.js";
import { warn, withdraw } from "../lib/notices.js";
import { isTransient, problemOf } from "../lib/refusals.js";
import { retryDelay } from "../lib/retry.js";
import { isAutomatic, isMyTurn } from "../lib/seats.js";
import { proofOfMove } from "../sealed/signing.js";

/**
 * Returns the function to call when the table has changed.
 * @param {() => Match} latest @param {Player | null} me @param {import("./moves.js").Played} played
 */
export function automaticTurns(latest, me, played) {
  /** The latest round that was answered. A seat has one automatic turn in each round, and the ready check is round 0. */
  let answered = -1;

  /** @param {number} round */
  const isDue = (round) => latest().round === round && isMyTurn(latest(), me) && isAutomatic(latest().turn);

  /** @param {number} round */
  async function answer(round) {
    const { action } = latest().turn;
    const what = action === "ready" ? "answer to the ready check" : `share of round ${round}'s dice`;
    for (let failures = 0; isDue(round); failures++) {
      try {
        const proof = await proofOfMove(latest(), me);
        const reply = await sendCommand(`${path}/${action}`, action === "ready" ? {} : { ...proof, round }, { what: `your ${what}`, token: me.token });
        withdraw("sealing");
        return played(reply);
      } catch (error) {
        // After a 409 the table has moved on: another tab was quicker, or the clock was.
        if (!isTransient(error) && problemOf(error)?.status !== 409) return warn("sealing", `Your ${what} was not given. ${error.message}`);
        await pause(retryDelay(error, failures));
      }
    }
  }

  return () => {
    const { round } = latest();
    if (round === answered || !isDue(round)) return;
    answered = round;
    answer(round);
  };
}
