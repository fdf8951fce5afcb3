// At a sealed table the page gives the player's share of the dice by itself, as soon as it is due.

import { command } from "../lib/acts.js";
import { path } from "../lib/match.js";
import { warn, withdraw } from "../lib/notices.js";
import { isPassing, problemOf } from "../lib/refusals.js";
import { isMyTurn } from "../lib/seats.js";
import { backOff, pause } from "../lib/time.js";
import { proofOfMove } from "../sealed/signing.js";

/** Gives the function to call when the table has changed. @param {() => Match} latest @param {Player | null} me @param {import("./moves.js").Played} played */
export function revealer(latest, me, played) {
  /** A round has one reveal for each seat. */
  let answered = 0;

  /** @param {number} round */
  const isDue = (round) => latest().round === round && isMyTurn(latest(), me) && latest().turn.action === "reveal";

  /** @param {number} round */
  async function reveal(round) {
    for (let failures = 0; isDue(round); failures++) {
      try {
        const body = { ...(await proofOfMove(latest(), me)), round };
        const reply = await command(`${path}/reveal`, body, { what: `your share of round ${round}'s dice`, token: me.token });
        withdraw("sealing");
        return played(reply);
      } catch (error) {
        // After a 409 the table has moved on: another tab was quicker, or the clock was.
        if (!isPassing(error) && problemOf(error)?.status !== 409) return warn("sealing", `Your share of round ${round}'s dice was not given. ${error.message}`);
      }
      await pause(backOff(failures));
    }
  }

  return () => {
    const { round } = latest();
    if (round === answered || !isDue(round)) return;
    answered = round;
    reveal(round);
  };
}
