// Tells a player who comes back what they missed: the sum in the dock, and each round in a card of its own.

import { byId, h, refill, sentence } from "../lib/dom.js";
import { cash, count, sentences, signed } from "../lib/format.js";

/** @typedef {import("./absence.js").Absence} Absence */

/** @param {Absence} absence */
function whatTheClockDid({ clockRounds }) {
  const [first] = clockRounds;
  return clockRounds.size > 0 && `The clock played for you in ${clockRounds.size > 1 ? count(clockRounds.size, "round") : `round ${first}`}.`;
}

/** @param {Absence} absence @param {Match} match */
function whatItCost({ gain, lastMove }, match) {
  if (!match.options.buy_in) return null;
  const since = lastMove ? "Since your last move" : "Since the start";
  if (!gain) return `${since}, your cash is unchanged.`;
  return `${since}, you have ${gain > 0 ? "won" : "lost"} ${cash(Math.abs(gain))} CC.`;
}

/** @param {Absence} absence @param {Frame[]} endedBets */
function rounds({ entries, lastMove }, endedBets) {
  // A side bet is paid to the wallet, so it is told but not counted in the seat's cash.
  const bets = endedBets.filter((frame) => frame.version > (lastMove?.version ?? 0)).map((frame) => ({ frame, gain: 0 }));
  const all = [...entries, ...bets].sort((a, b) => a.frame.version - b.frame.version);
  return [...new Set(all.map(({ frame }) => frame.scene.round))].map((round) => {
    const own = all.filter(({ frame }) => frame.scene.round === round);
    const gain = own.reduce((sum, entry) => sum + entry.gain, 0);
    return h("li", {},
      h("b", {}, `Round ${round}`, gain !== 0 && [": ", h("span", { class: gain > 0 ? "good" : "bad" }, `${signed(gain)} CC`)]),
      own.map(({ frame }) => h("p", {}, sentence(frame.says))));
  });
}

/** @param {Absence} absence @param {Match} match @param {import("./story.js").Story} story */
export function showMissed(absence, match, { result, endedBets }) {
  const hasMissed = absence.hasMissedMoreThan(result);
  const summary = sentences(whatTheClockDid(absence), whatItCost(absence, match)) || "Play went on while you were away.";
  refill(byId("missed"), hasMissed && [summary, " ", h("a", { href: "#missed-rounds" }, "See what you missed"), "."]);
  refill(byId("missed-list"), hasMissed && rounds(absence, endedBets));
  byId("missed-rounds").hidden = !hasMissed;
}
