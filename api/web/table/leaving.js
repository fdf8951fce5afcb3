// Leaving a table: what stays at risk, and when the rest comes back.

import { goTo, onSite } from "../lib/address.js";
import { commandButton, requireConfirmation } from "../lib/command-form.js";
import { path } from "../lib/current-match.js";
import { cash, hasOlderRules } from "../lib/format.js";
import { gameCalled, largestMultiple } from "../lib/games.js";
import { ifAbsent, isHost, seatOf } from "../lib/seats.js";
import { storeSeenVersion } from "../lib/seen-versions.js";

/** Says what a player risks by leaving a match that is in play. @param {Match} match @param {Seat} mine */
export function whatIsAtRisk(match, mine) {
  if (match.options.tournament) return `In a tournament, that means ${ifAbsent(match)}.`;
  if (!match.round) return "That cancels the match, and everyone gets their buy-in back.";
  const isBanker = match.banker === mine.seat;
  const staked = mine.bet + (isBanker ? match.bank : 0);
  const isPlayedOut = gameCalled(match.rules).plays_for_leavers_until === "match";
  if (match.options.sealed && isPlayedOut && !hasOlderRules(match)) {
    const loss = largestMultiple(match) > 1 ? `${cash(staked * largestMultiple(match))} CC, the largest payout,` : "it";
    return `Your ${cash(staked)} CC in this round stays at risk, and you may forfeit ${loss} unless your share of the dice is given. All that is yours then goes to your wallet.`;
  }
  if (isPlayedOut) {
    const plays = match.options.sealed ? "You forfeit every round for which you have not given your share of the dice" : "The clock plays your seat to the end of the match";
    if (!mine.buy_in) return `${plays}. No cash is at risk.`;
    return `${plays}, so your ${cash(mine.stack + staked)} CC at this table stays at risk. What is left goes to your wallet when the match ends.`;
  }
  const risk = staked ? `Your ${isBanker ? "bank" : "bet"} of ${cash(staked)} CC stays at risk` : isBanker ? "It posts a bank of 1 CC for you" : "You have no bet down";
  const forfeit = match.options.sealed ? ", and unless your share of the dice is given you may forfeit the round" : "";
  return `The clock plays your seat to the end of this round. ${risk}${forfeit}. All that is yours then goes to your wallet.`;
}

/**
 * Asks before a link leaves a sealed table, because only this page gives the seat's share of the dice.
 * @param {() => Match} latest @param {Player | null} me
 */
export function confirmBeforeNavigating(latest, me) {
  document.addEventListener("click", (event) => {
    const link = event.target instanceof Element && event.target.closest("a");
    const isToThisTab = link && link.pathname !== location.pathname && !(event.ctrlKey || event.metaKey || event.shiftKey);
    const mine = seatOf(latest(), me);
    const isAtRisk = latest().options.sealed && mine && !mine.left && !mine.cashed_out && !(latest().status === "open" && isHost(latest(), me));
    if (isToThisTab && isAtRisk && !confirm("This table is sealed, so you are out of the match if your turn comes while you are on another page. Go all the same?")) event.preventDefault();
  });
}

/** @param {() => Match} latest @param {Player} me @param {import("./moves.js").Played} onLeft Gets the response, if the match was in play. */
export function leaveButton(latest, me, onLeft) {
  const cancels = latest().status === "open" && isHost(latest(), me);
  return commandButton(cancels ? "Cancel the match" : "Leave the table", async (send) => {
    const match = latest();
    const mine = seatOf(match, me);
    const terms = { what: "your leaving of a table", token: me.token };
    if (match.status !== "open") {
      if (!match.ended) requireConfirmation(`${whatIsAtRisk(match, mine)} You cannot come back. Leave?`);
      return send(`${path}/leave`, {}, terms).then(onLeft);
    }
    if (cancels) requireConfirmation("You are the host, so this cancels the match for everyone at the table. Each gets their buy-in back. Cancel it?");
    if (match.options.tournament) requireConfirmation(`Unless you sit down again in time, ${ifAbsent(match)}. Leave?`);
    // The command names the version, since leaving a match that has just started costs more than was agreed to.
    const reply = await send(`${path}/leave`, {}, { ...terms, version: match.version });
    storeSeenVersion(match.id, reply.match.version); // A host needs no news of what they cancelled.
    return goTo(onSite("/"));
  }, { quiet: true });
}
