// The prompt and the controls of a table that has not started.

import { goTo, onSite } from "../lib/address.js";
import { commandButton, commandForm } from "../lib/command-form.js";
import { deadline, h, name } from "../lib/dom.js";
import { cash, count, sentences } from "../lib/format.js";
import { gameCalled, houseRulesInFull, largestMultiple } from "../lib/games.js";
import { registrationForm } from "../lib/registration.js";
import { canSit, checkInEnds, hasTwoPlayers, ifAbsent, isDeclined, isFull, isHost, seatOf } from "../lib/seats.js";
import { SEALED_WARNING } from "../sealed/signing.js";
import { decline, join, start } from "./seating.js";

/** @typedef {import("./moves.js").Moves} Moves @typedef {import("./moves.js").Viewer} Viewer */

/** @param {Match} match @param {Viewer} viewer @returns {Moves} */
export function beforeTheStart(match, viewer) {
  const { me, lack } = viewer;
  if (lack && (seatOf(match, me) || canSit(match, me))) return { prompt: lack };
  if (!seatOf(match, me)) return toJoin(match, viewer);
  if (match.options.tournament) return { prompt: ["Stay seated. Your opponent has until ", deadline(checkInEnds(match)), " to sit down."] };
  if (match.options.auto_start && !match.rematch_of) return { prompt: ["Waiting for players. The match starts as its last seat is taken. Until then you can ", h("a", { href: "#way-out" }, "leave"), " at no cost."] };
  if (isHost(match, me)) return toStart(match, viewer);
  if (match.options.auto_start) return { prompt: "Waiting for the other guests. The rematch starts as soon as they have answered." };
  return { prompt: ["Waiting for the host to start.", hostIsNeeded(match), sealedWarning(match)] };
}

/** Tells a guest that a sealed rematch cannot start without its host. @param {Match} match @returns {Child} */
export const hostIsNeeded = (match) =>
  match.rematch_of && match.options.sealed && [" It is sealed, so it starts only while ", name(match.seats[0].name), " has its page open."];

/** @param {Match} match */
function sealedWarning(match) {
  const forfeit = largestMultiple(match) > 1 && `A forfeit costs ${largestMultiple(match)} times the stake.`;
  return match.options.sealed && h("small", {}, " ", sentences("This table is sealed: nobody can know its dice before the bets are down.", SEALED_WARNING, forfeit));
}

/** @param {Match} match */
function houseRulesNotice(match) {
  const sentence = houseRulesInFull(gameCalled(match.rules), match.options);
  return sentence && h("small", {}, ` ${sentence}`);
}

/** @param {Match} match @param {Viewer} viewer @returns {Moves} */
function toStart(match, { me, played }) {
  const canStart = hasTwoPlayers(match);
  const controls = canStart && commandButton("Start", (send) => start(match, me, send).then(played), { kind: "sole" });
  if (match.rematch_of && match.awaited.length) {
    const when = match.options.auto_start ? "The rematch starts once they have answered, even if you close this page." : "Keep this page open: it starts the rematch once they have answered.";
    const why = match.options.sealed && "A sealed match cannot start without its host.";
    return { prompt: sentences("Waiting for your guests.", when, why, canStart && "Or start now, without them."), controls };
  }
  if (canStart) return { prompt: ["Start when you are ready.", sealedWarning(match)], controls };
  if (isFull(match)) return { prompt: ["Your rematch was declined. ", h("a", { href: "#way-out" }, "Cancel the match"), " to get your buy-in back."] };
  if (match.awaited.length) return { prompt: "Waiting for your guests, whose seats are kept." };
  return { prompt: [isDeclined(match) && "Your invitation was declined. ", "Waiting for a player. Send ", h("a", { href: "#invite" }, "the invite link"), "."] };
}

/** @param {Match} match @param {Viewer} viewer @returns {Moves} */
function toJoin(match, viewer) {
  const { me, played } = viewer;
  if (isFull(match)) return { prompt: match.rematch_of ? "This rematch has no seat for you. You can watch." : "Every seat is taken. You can watch." };
  if (match.options.tournament) return toCheckIn(match, viewer);
  if (!canSit(match, me)) return { prompt: "Every free seat is kept for a guest. You can watch." };
  const terms = `There is a seat for you. The buy-in is ${cash(match.options.buy_in)} CC, and a turn has ${count(match.options.turn_seconds, "second")}.`;
  const prompt = [terms, hostIsNeeded(match), houseRulesNotice(match), sealedWarning(match)];
  if (match.awaited.includes(me?.id)) {
    return { prompt, controls: commandForm([], { Join: (_, send) => join(match, me, send).then(played), Decline: (_, send) => decline(me, send).then(() => goTo(onSite("/"))) }) };
  }
  if (me) return { prompt, controls: commandButton("Join", (send) => join(match, me, send).then(played), { kind: "sole" }) };
  return { prompt, controls: registrationForm({ Join: (player, send) => join(match, player, send).then(() => {}) }) };
}

/** @param {Match} match @param {Viewer} viewer @returns {Moves} */
function toCheckIn(match, { me, played }) {
  const end = deadline(checkInEnds(match));
  if (!canSit(match, me)) return { prompt: ["Its two players have until ", end, " to sit down. You can watch."] };
  return { prompt: ["Sit down by ", end, `, or ${ifAbsent(match)}.`], controls: commandButton("Sit down", (send) => join(match, me, send).then(played), { kind: "sole" }) };
}
