// Where the viewer stands in a tournament, and what they can do about it.

import { random } from "../client/src/bytes.js";
import { actButton, actForm, confirmed } from "../lib/act-form.js";
import { goTo, onSite, tableAddress } from "../lib/address.js";
import { canEnter, entrant, hasEntered, isOut } from "../lib/cups.js";
import { h } from "../lib/dom.js";
import { registrationForm } from "../lib/door.js";
import { cash } from "../lib/words.js";

/** @typedef {import("../lib/act-form.js").Send} Send */

/** @type {Record<string, string>} */
const CANCELLATIONS = {
  host_left: "its host left",
  host_suspended: "its host was suspended",
  expired: "it was not started within a week",
  no_champion: "everyone who could still win it was suspended",
  operator: "an operator ordered it",
  restored: "the server was restored from a backup",
};

/** @param {Tournament} cup @param {Player | null} me @returns {Child} */
export function standing(cup, me) {
  if (cup.champion) return outcome(cup, me);
  if (cup.ended) return `This tournament is cancelled: ${CANCELLATIONS[cup.cancelled_as] ?? cup.cancelled_as}.${cup.options.entry_fee ? " Every fee went back." : ""}`;
  if (cup.status === "open") return beforeTheStart(cup, me);
  if (!hasEntered(cup, me)) return "It is in play. You can watch any table.";
  if (cup.suspended.includes(me.id)) return `You were suspended, so you are out.${cup.options.entry_fee ? " Your fee went back." : ""}`;
  if (isOut(cup, me)) return "You are out. You can watch any table.";
  const { winner, matches } = cup.stages.at(-1).find(({ players }) => players.includes(me.id));
  if (winner) return "You are through. The next stage begins when this one has ended, and you will be called to sit down.";
  return matches.length ? ["Your match is on. ", h("a", { href: tableAddress(matches.at(-1)) }, "Go to your table")] : "Your table is about to open.";
}

/** @param {Tournament} cup @param {Player | null} me @returns {Child} */
function outcome(cup, me) {
  /** @param {string} player @param {string} place */
  function placed(player, place) {
    const prize = cup.prizes.find((it) => it.player === player);
    return [player === me?.id ? "You are" : [entrant(cup, player), " is"], ` the ${place}${prize ? `, with a prize of ${cash(prize.amount)} CC` : ""}. `];
  }
  return [placed(cup.champion, "champion"), placed(cup.stages.at(-1)[0].players.find((player) => player !== cup.champion), "runner-up")];
}

/** @param {Tournament} cup @param {Player | null} me @returns {Child} */
function beforeTheStart(cup, me) {
  const fee = cup.options.entry_fee;
  if (cup.host === me?.id) return cup.entrants.length > 1 ? "Start when everyone is here." : "Waiting for entrants. Send them the link below.";
  if (hasEntered(cup, me)) return "You have entered. Keep a page of this site open: once the host starts, you are called to sit down.";
  if (canEnter(cup, me)) return `There is a place for you. ${fee ? `The entry fee is ${cash(fee)} CC.` : "There is no entry fee."}`;
  return cup.awaited.length ? "Every free place is kept for a guest." : "Every place is taken.";
}

/** Which controls are due. They are drawn again only when this changes. @param {Tournament} cup @param {Player | null} me */
export function part(cup, me) {
  if (cup.status !== "open") return "";
  if (cup.host === me?.id) return cup.entrants.length > 1 ? "host" : "lone host";
  if (cup.awaited.includes(me?.id)) return "guest";
  return hasEntered(cup, me) ? "entrant" : canEnter(cup, me) ? "outsider" : "";
}

/** @param {Tournament} cup @param {Player | null} me @param {(cup: Tournament) => void} show @returns {Child} */
export function controls(cup, me, show) {
  const path = `/v1/tournaments/${cup.id}`;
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
    confirmed("You are the host, so this cancels the tournament for everyone. Each gets their fee back. Cancel it?");
    return leave(send);
  }
  switch (part(cup, me)) {
    case "host": return actForm([], { "Start the tournament": start, "Cancel it": cancel });
    case "lone host": return actForm([], { "Cancel it": cancel }, { quiet: true });
    case "entrant": return actButton(cup.options.entry_fee ? "Withdraw, with your fee" : "Withdraw", leave, { quiet: true });
    case "guest": return actForm([], { Enter: (_, send) => enter(me, send).then(show), Decline: decline });
    case "outsider": return me ? actButton("Enter", (send) => enter(me, send).then(show)) : registrationForm({ Enter: (player, send) => enter(player, send).then(() => {}) });
    default: return null;
  }
}
