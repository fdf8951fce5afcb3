// Where the viewer stands at a table: why they have no move, or why their seat is no longer theirs.

import { sentence } from "../lib/dom.js";
import { cash } from "../lib/format.js";
import { gameCalled } from "../lib/games.js";
import { isMyTurn, seatOf } from "../lib/seats.js";
import { whatIsAtRisk } from "./leaving.js";

/** @typedef {import("./story.js").Story} Story */

const REMOVED = "An operator removed you from this table";

/** @param {Match} match @param {Player | null} me @param {Story} story @param {Turn["idle"]} idle @returns {Child} */
export function ownStanding(match, me, story, idle = []) {
  const mine = seatOf(match, me);
  if (story.cancellation) return sentence(story.cancellation);
  if (!mine) return story.departures.get(me?.id) === "removed" && `${REMOVED}, and any buy-in went back to your wallet.`;
  if (mine.left) return afterADeparture(match, mine, story);
  if (story.missed && (match.out.includes(mine.seat) || story.missed >= match.round - 1)) return afterAMiss(match, mine, story);
  if (isMyTurn(match, me)) return null;
  const reason = idle.find(({ seat }) => seat === mine.seat)?.reason;
  return reason ?? (story.tied.includes(mine.seat) && gameCalled(match.rules).in_tiebreak);
}

/** @param {Match} match @param {Seat} mine @param {Story} story */
function afterADeparture(match, mine, story) {
  const departure = story.departures.get(mine.player);
  if (!departure) return null; // The state has come before the frame that says why.
  if (departure === "absent") return `You did not sit down in time, so the clock ${match.ended ? "threw" : "throws"} for you.`;
  const gone = departure === "removed" ? REMOVED : "You have left";
  if (!mine.cashed_out) return `${gone}. ${whatIsAtRisk(match, mine)}`;
  return mine.buy_in ? `${gone}, and ${cash(mine.stack)} CC went to your wallet.` : `${gone}.`;
}

/** @param {Match} match @param {Seat} mine @param {Story} story */
function afterAMiss(match, mine, story) {
  const cost = story.forfeited === story.missed ? `You forfeited round ${story.missed}` : `You missed round ${story.missed}, which cost you nothing`;
  const next = match.out.includes(mine.seat) ? "You are out of the match." : "Keep this page open and online.";
  return `${cost}: your share of the dice did not come in time. ${next}`;
}
