// The rematch of a match that has ended: asking for one, and finding the one that there is.

import { random } from "../client/src/bytes.js";
import { pause } from "../client/src/retry.js";
import { mayJoinUnseen } from "../client/src/sealed/signer.js";
import { address, goTo, tableAddress } from "../lib/address.js";
import { commandForm } from "../lib/command-form.js";
import { path } from "../lib/current-match.js";
import { h, name } from "../lib/dom.js";
import { cash } from "../lib/format.js";
import { gameCalled, hasAutoStart } from "../lib/games.js";
import { read } from "../lib/http.js";
import { autoRefresh, invalidate } from "../lib/refresh.js";
import { problemOf } from "../lib/refusals.js";
import { seatOf } from "../lib/seats.js";
import { join } from "./seating.js";
import { hostIsNeeded } from "./waiting.js";

// "Play again" costs cash, and appears where somebody has been tapping "Roll".
const LAST_TAP_MILLISECONDS = 2000;
const PAUSE_IN_TAPPING_MILLISECONDS = 1000;
const WATCHING_SECONDS = 3;

/**
 * Whether the server is to start the rematch. Otherwise its host's page does: a sealed match needs the
 * host's seal, and against bots alone only the seed that the host sends with the start proves the dice.
 * @param {Match} ended
 */
function startsByItself(ended) {
  const hasGuests = ended.seats.filter((seat) => !seat.bot).length > 1;
  return hasGuests && !ended.options.sealed && hasAutoStart(gameCalled(ended.rules));
}

/**
 * Opens or joins the rematch, and returns its id.
 * @param {Match} ended @param {Player} me @param {import("../lib/command-form.js").Send} send @returns {Promise<string>}
 */
async function askForRematch(ended, me, send) {
  const route = address(`${path}/rematch`, { auto_start: startsByItself(ended) || null });
  try {
    return (await send(route, { seed: random() }, { what: "your rematch", token: me.token })).match.id;
  } catch (error) {
    const problem = problemOf(error);
    if (problem?.code === "already_seated") return problem.match;
    if (!problem?.match) {
      invalidate(); // If the rematch has just started, the page finds it and gives its link.
      throw error;
    }
    // The rematch is open, and needs the viewer's seal.
    const next = await read(`/v1/matches/${problem.match}`, { token: me.token });
    if (mayJoinUnseen(next, ended)) await join(next, me, send);
    return next.id;
  }
}

/** @param {Match} ended @param {Player} me */
function playAgainForm(ended, me) {
  const { buy_in: buyIn, seats } = ended.options;
  const upTo = ended.seats.length < seats ? "at most " : "";
  const price = h("p", { class: "muted" }, buyIn ? `A rematch takes a buy-in of ${upTo}${cash(buyIn)} CC.` : "A rematch has no buy-in.");
  const form = commandForm([price], { "Play again": async (_, send) => goTo(tableAddress(await askForRematch(ended, me, send))) }, { kind: "again" });
  form.hold(pause(LAST_TAP_MILLISECONDS));
  form.addEventListener("click", () => form.isHeld() && form.hold(pause(PAUSE_IN_TAPPING_MILLISECONDS)));
  return form;
}

/** @param {Match} ended @param {Player} me @param {Match | null} rematch @returns {Omit<import("./moves.js").Moves, "prompt">} */
export function rematchMoves(ended, me, rematch) {
  /** @param {string} says @param {string} label */
  const linkTo = (says, label) => ({ rematch: says, controls: h("a", { class: "link", href: tableAddress(rematch.id) }, label), occasion: `${label} ${rematch.id}` });
  if (rematch && seatOf(rematch, me)) return linkTo(rematch.ended ? "You were in a rematch, which has ended." : "You have a seat at the rematch.", "Go to the rematch");
  if (rematch && rematch.status !== "open") return linkTo("The rematch started without you.", rematch.ended ? "See how it ended" : "Watch the rematch");
  const offer = rematch && [name(rematch.seats[0].name), " wants a rematch, and your seat is kept.", hostIsNeeded(rematch)];
  return { rematch: offer, controls: playAgainForm(ended, me) };
}

/**
 * Reports the rematch that is not cancelled, or null, until one has finished.
 * @param {Match} ended @param {Player} me @param {(rematch: Match | null) => void} onRead
 */
export function watchForRematch(ended, me, onRead) {
  let isFinished = false;
  async function refresh() {
    // Only the newest rematch can be one that is not cancelled.
    const { items: [newest] } = await read("/v1/matches", { token: me.token, query: { rematch_of: ended.id, limit: 1 } });
    isFinished = newest?.status === "finished";
    onRead(newest && newest.status !== "cancelled" ? newest : null);
  }
  autoRefresh(refresh, { on: /^Match/, seconds: WATCHING_SECONDS, gap: 300, isWanted: () => !isFinished });
}
