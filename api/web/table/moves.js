// The moves that a match's state offers to the viewer.

import { pause } from "../client/src/retry.js";
import { actButton, actForm } from "../lib/act-form.js";
import { goTo, onSite, tableAddress, tournamentAddress } from "../lib/address.js";
import { h, local, name, names } from "../lib/dom.js";
import { registrationForm } from "../lib/door.js";
import { amount } from "../lib/fields.js";
import { gameCalled, houseRulesInFull, largestMultiple, moveCalled } from "../lib/games.js";
import { path } from "../lib/match.js";
import { canSit, checkInEnds, hasTwoPlayers, ifAbsent, isFull, isHost, seatOf, winnersOf } from "../lib/seats.js";
import { cash, count, hasOlderRules, sentences, signed } from "../lib/words.js";
import { SEALED_WARNING, proofOfMove } from "../sealed/signing.js";
import { decline, join, rematch, start } from "./sitting.js";

// "Play again" costs cash, and appears where somebody has been tapping "Roll".
const LAST_TAP_MILLISECONDS = 2000;

/**
 * @typedef {import("../lib/act-form.js").Send} Send
 * @typedef {(reply: {match: Match}) => Promise<void>} Played Is handed each command's reply.
 * @typedef {{prompt: Child, controls?: Child}} Moves
 */

/**
 * @param {Match} match @param {Player | null} me @param {Played} played
 * @param {string | null} lack Why this browser cannot play here, if the table is sealed.
 * @returns {Moves}
 */
export function movesFor(match, me, played, lack) {
  const mine = seatOf(match, me);
  if (match.ended) return match.options.tournament ? afterAPairing(match) : afterTheEnd(match, me, lack);
  if (match.status === "open" && lack && (mine || canSit(match, me))) return { prompt: lack };
  if (match.status === "open") return mine ? toStart(match, me, played) : toJoin(match, me, played);
  const { seat, action, min, max, deadline, prompt } = match.turn;
  if (action === "ready") return { prompt: ["Checking that ", seat === mine?.seat ? "you are" : [name(match.seats[seat].name), " is"], " here. If not, everyone is refunded."] };
  if (action === "reveal") return { prompt: ["The bets are down. Waiting for ", seat === mine?.seat ? "your" : [name(match.seats[seat].name), "'s"], " share of the dice."] };
  const kind = moveCalled(match, action);
  if (seat !== mine?.seat) return { prompt: [name(match.seats[seat].name), ` to ${kind.label.toLowerCase()}.`] };

  /** @param {Send} send @param {string} what @param {Row} [body] */
  async function move(send, what, body) {
    const proof = await proofOfMove(match, me, body?.amount);
    return send(`${path}/${action}`, { ...body, ...proof, round: match.round }, { what, token: me.token, occasion: deadline }).then(played);
  }

  if (!kind.takes_amount) return { prompt, controls: actButton(kind.label, (send) => move(send, `your ${action}`), { kind: "sole" }) };
  const suggested = kind.is_cash ? Math.min(max, Math.max(min, Math.ceil(mine.stack / 10))) : min;
  const wager = amount(`${cash(min)} to ${cash(max)}${kind.is_cash ? " CC" : ""}`, "amount", { least: min, most: max, value: suggested });
  return {
    prompt,
    controls: actForm([wager], {
      [min ? kind.label : kind.optional_label]: ({ amount }, send) => move(send, kind.is_cash ? `your bet of ${cash(amount)} CC` : "your move", { amount }),
      ...(min === 0 && { [kind.zero_label]: (_, send) => move(send, "your pass", { amount: 0 }) }),
    }, { unread: [kind.zero_label], kind: "wager" }),
  };
}

/** @param {Match} match */
function warning(match) {
  const forfeit = largestMultiple(match) > 1 && `A forfeit costs ${largestMultiple(match)} times the stake.`;
  return match.options.sealed && h("small", {}, " ", sentences("This table is sealed: nobody can know its dice before the bets are down.", SEALED_WARNING, forfeit));
}

/** @param {Match} match */
function houseRulesNotice(match) {
  const sentence = houseRulesInFull(gameCalled(match.rules), match.options);
  return sentence && h("small", {}, ` ${sentence}`);
}

/** @param {Match} match @param {Player} me @param {Played} played @returns {Moves} */
function toStart(match, me, played) {
  if (match.options.tournament) return { prompt: ["Stay seated. Your opponent has until ", local(checkInEnds(match), "medium"), " to sit down."] };
  if (match.options.auto_start) return { prompt: "Waiting for players. The match starts as its last seat is taken." };
  if (!isHost(match, me)) return { prompt: ["Waiting for the host to start.", warning(match)] };
  if (!hasTwoPlayers(match) && isFull(match)) return { prompt: "Your rematch was declined. Cancel the match to get your buy-in back." };
  if (!hasTwoPlayers(match)) {
    return { prompt: match.awaited.length ? "Waiting for your guests, whose seats are kept." : ["Waiting for a player. Send ", h("a", { href: "#invite" }, "the invite link"), "."] };
  }
  return { prompt: ["Start when you are ready.", warning(match)], controls: actButton("Start", (send) => start(match, me, send).then(played), { kind: "sole" }) };
}

/** @param {Match} match @param {Player | null} me @param {Played} played @returns {Moves} */
function toJoin(match, me, played) {
  if (isFull(match)) return { prompt: match.rematch_of ? "This rematch has no seat for you. You can watch." : "Every seat is taken. You can watch." };
  if (match.options.tournament) return toCheckIn(match, me, played);
  if (!canSit(match, me)) return { prompt: "Every free seat is kept for a guest. You can watch." };
  const prompt = [`There is a seat for you. The buy-in is ${cash(match.options.buy_in)} CC, and a turn has ${count(match.options.turn_seconds, "second")}.`, houseRulesNotice(match), warning(match)];
  if (match.awaited.includes(me?.id)) {
    return { prompt, controls: actForm([], { Join: (_, send) => join(match, me, send).then(played), Decline: (_, send) => decline(me, send).then(() => goTo(onSite("/"))) }) };
  }
  if (me) return { prompt, controls: actButton("Join", (send) => join(match, me, send).then(played), { kind: "sole" }) };
  return { prompt, controls: registrationForm({ Join: (player, send) => join(match, player, send).then(() => {}) }) };
}

/** @param {Match} match @param {Player | null} me @param {Played} played @returns {Moves} */
function toCheckIn(match, me, played) {
  const end = local(checkInEnds(match), "medium");
  if (!canSit(match, me)) return { prompt: ["Its two players have until ", end, " to sit down. You can watch."] };
  return { prompt: ["Sit down by ", end, `, or ${ifAbsent(match)}.`], controls: actButton("Sit down", (send) => join(match, me, send).then(played), { kind: "sole" }) };
}

/** @param {Match} match @returns {Moves} */
function afterAPairing(match) {
  const leavers = match.seats.filter((seat) => seat.left);
  const winners = winnersOf(match);
  const controls = h("a", { href: tournamentAddress(match.options.tournament) }, "Back to the bracket");
  if (match.status === "cancelled") return { prompt: "This match was cancelled. The bracket says what follows.", controls };
  if (leavers.length && hasOlderRules(match)) return { prompt: [names(leavers, " and "), " left this match, so its score does not count."], controls };
  return { prompt: winners.length > 1 ? "A tie. It is played again, at a new table." : [names(winners), " wins the match."], controls };
}

/** @param {Match} match @param {Player | null} me @param {string | null} lack @returns {Moves} */
function afterTheEnd(match, me, lack) {
  const mine = seatOf(match, me);
  const winners = winnersOf(match);
  const outcome = winners.length ? [names(winners, " and "), winners.length > 1 ? " share the victory." : " wins the match."] : "Nobody wins.";
  const takings = mine?.buy_in > 0 && ` You take away ${cash(mine.stack)} CC (${signed(mine.stack - mine.buy_in)}).`;
  /** @param {Send} send */
  const playAgain = async (send) => goTo(tableAddress(await rematch(match, me, send)));
  const upTo = match.seats.length < match.options.seats ? "at most " : "";
  const price = h("p", { class: "muted" }, match.options.buy_in ? `A rematch takes a buy-in of ${upTo}${cash(match.options.buy_in)} CC.` : "A rematch has no buy-in.");
  const again = mine && !lack && hasTwoPlayers(match) && actForm([price], { "Play again": (_, send) => playAgain(send) }, { kind: "again" });
  if (again) again.hold(pause(LAST_TAP_MILLISECONDS));
  return { prompt: [match.status === "finished" ? outcome : "This match was cancelled.", takings], controls: again };
}
