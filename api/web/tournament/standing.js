// Where the viewer stands in a tournament, and what they can do about it.

import { random } from "../client/src/bytes.js";
import { goTo, onSite, tableAddress } from "../lib/address.js";
import { commandButton, commandForm, requireConfirmation } from "../lib/command-form.js";
import { h } from "../lib/dom.js";
import { cash } from "../lib/format.js";
import { registrationForm } from "../lib/registration.js";
import { canEnter, entrant, hasEntered, isOut } from "../lib/tournaments.js";

/** @typedef {import("../lib/command-form.js").Send} Send */

/** @type {Record<string, string>} */
const CANCELLATIONS = {
  host_left: "its host left",
  host_suspended: "its host was suspended",
  expired: "it was not started within a week",
  no_champion: "everyone who could still win it was suspended",
  operator: "an operator ordered it",
  restored: "the server was restored from a backup",
};

/** @param {Tournament} tournament @param {Player | null} me @returns {Child} */
export function standing(tournament, me) {
  if (tournament.champion) return outcome(tournament, me);
  if (tournament.ended) return `This tournament is cancelled: ${CANCELLATIONS[tournament.cancelled_as] ?? tournament.cancelled_as}.${tournament.options.entry_fee ? " Every fee went back." : ""}`;
  if (tournament.status === "open") return beforeTheStart(tournament, me);
  if (!hasEntered(tournament, me)) return "It is in play. You can watch any table.";
  if (tournament.suspended.includes(me.id)) return `You were suspended, so you are out.${tournament.options.entry_fee ? " Your fee went back." : ""}`;
  if (isOut(tournament, me)) return "You are out. You can watch any table.";
  const { winner, matches } = tournament.stages.at(-1).find(({ players }) => players.includes(me.id));
  if (winner) return "You are through. The next stage begins when this one has ended, and you will be called to sit down.";
  return matches.length ? ["Your match is on. ", h("a", { href: tableAddress(matches.at(-1)) }, "Go to your table")] : "Your table is about to open.";
}

/** @param {Tournament} tournament @param {Player | null} me @returns {Child} */
function outcome(tournament, me) {
  /** @param {string} player @param {string} place */
  function placed(player, place) {
    const prize = tournament.prizes.find((it) => it.player === player);
    return [player === me?.id ? "You are" : [entrant(tournament, player), " is"], ` the ${place}${prize ? `, with a prize of ${cash(prize.amount)} CC` : ""}. `];
  }
  return [placed(tournament.champion, "champion"), placed(tournament.stages.at(-1)[0].players.find((player) => player !== tournament.champion), "runner-up")];
}

/** @param {Tournament} tournament @param {Player | null} me @returns {Child} */
function beforeTheStart(tournament, me) {
  const fee = tournament.options.entry_fee;
  if (tournament.host === me?.id) return tournament.entrants.length > 1 ? "Start when everyone is here." : "Waiting for entrants. Send them the link below.";
  if (hasEntered(tournament, me)) return "You have entered. Keep a page of this site open: once the host starts, you are called to sit down.";
  if (canEnter(tournament, me)) return `There is a place for you. ${fee ? `The entry fee is ${cash(fee)} CC.` : "There is no entry fee."}`;
  return tournament.awaited.length ? "Every free place is kept for a guest." : "Every place is taken.";
}

/**
 * The viewer's role, which decides the controls. They are drawn again only when it changes.
 * @param {Tournament} tournament @param {Player | null} me
 */
export function roleOf(tournament, me) {
  if (tournament.status !== "open") return "";
  if (tournament.host === me?.id) return tournament.entrants.length > 1 ? "host" : "lone host";
  if (tournament.awaited.includes(me?.id)) return "guest";
  return hasEntered(tournament, me) ? "entrant" : canEnter(tournament, me) ? "outsider" : "";
}

/** @param {Tournament} tournament @param {Player | null} me @param {(tournament: Tournament) => void} show @returns {Child} */
export function controls(tournament, me, show) {
  const path = `/v1/tournaments/${tournament.id}`;
  /** @param {Player} player @param {Send} send */
  const enter = (player, send) => send(`${path}/join`, { seed: random() }, { what: "your entry to a tournament", token: player.token });
  /** @param {Send} send */
  const leave = (send) => send(`${path}/leave`, {}, { what: "your leaving of a tournament", token: me.token }).then(show);
  /** @param {Row} _ @param {Send} send */
  const start = (_, send) => send(`${path}/start`, { seed: random() }, { what: "the start of your tournament", token: me.token }).then(show);
  /** @param {Row} _ @param {Send} send */
  const decline = (_, send) => send(`${path}/decline`, {}, { what: "your declining of an invitation", token: me.token }).then(() => goTo(onSite("/")));
  /** @param {Row} _ @param {Send} send */
  function cancel(_, send) {
    requireConfirmation("You are the host, so this cancels the tournament for everyone. Each gets their fee back. Cancel it?");
    return leave(send);
  }
  switch (roleOf(tournament, me)) {
    case "host": return commandForm([], { "Start the tournament": start, "Cancel it": cancel });
    case "lone host": return commandForm([], { "Cancel it": cancel }, { quiet: true });
    case "entrant": return commandButton(tournament.options.entry_fee ? "Withdraw, with your fee" : "Withdraw", leave, { quiet: true });
    case "guest": return commandForm([], { Enter: (_, send) => enter(me, send).then(show), Decline: decline });
    case "outsider": return me ? commandButton("Enter", (send) => enter(me, send).then(show)) : registrationForm({ Enter: (player, send) => enter(player, send).then(() => {}) });
    default: return null;
  }
}
