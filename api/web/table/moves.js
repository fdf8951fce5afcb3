// What a match's state asks of the viewer, and the controls with which they answer.

import { commandButton, commandForm } from "../lib/command-form.js";
import { path } from "../lib/current-match.js";
import { name } from "../lib/dom.js";
import { amount } from "../lib/fields.js";
import { cash } from "../lib/format.js";
import { moveCalled } from "../lib/games.js";
import { canSit, seatOf } from "../lib/seats.js";
import { proofOfMove } from "../sealed/signing.js";
import { afterTheEnd } from "./ending.js";
import { beforeTheStart } from "./waiting.js";

/**
 * @typedef {import("../lib/command-form.js").Send} Send
 * @typedef {(reply: {match: Match}) => Promise<void>} Played Gets each command's response.
 *
 * @typedef {object} Viewer
 * @property {Player | null} me
 * @property {Played} played
 * @property {string | null} lack Why this browser cannot play here, if the table is sealed.
 *
 * @typedef {object} Moves
 * @property {Child} prompt
 * @property {Child} [controls]
 * @property {string} [occasion] The controls are drawn again only when this changes.
 * @property {boolean} [takesFocus] It is true only of a move that spends no cash.
 * @property {Child} [rematch] What has become of the match's rematch.
 */

/** @param {Match} match @param {Viewer} viewer @param {Match | null} rematch @returns {Moves} */
export function movesFor(match, viewer, rematch) {
  const { me } = viewer;
  const moves = match.ended ? afterTheEnd(match, viewer, rematch) : match.status === "open" ? beforeTheStart(match, viewer) : inPlay(match, viewer);
  const state = match.turn ?? (seatOf(match, me) ? match.version : canSit(match, me));
  return { occasion: JSON.stringify([match.status, state]), ...moves };
}

/** @param {Match} match @param {Viewer} viewer @returns {Moves} */
function inPlay(match, { me, played }) {
  const mine = seatOf(match, me);
  const { seat, action, min, max, deadline, prompt } = match.turn;
  const mover = name(match.seats[seat].name);
  if (action === "ready") return { prompt: ["Checking that ", seat === mine?.seat ? "you are" : [mover, " is"], " here. If not, everyone is refunded."] };
  if (action === "reveal") return { prompt: ["The bets are down. Waiting for ", seat === mine?.seat ? "your" : [mover, "'s"], " share of the dice."] };
  const kind = moveCalled(match, action);
  if (seat !== mine?.seat) return { prompt: [mover, ` to ${kind.label.toLowerCase()}.`] };

  /** @param {Send} send @param {string} what @param {Row} [body] */
  async function move(send, what, body) {
    const proof = await proofOfMove(match, me, body?.amount);
    return send(`${path}/${action}`, { ...body, ...proof, round: match.round }, { what, token: me.token, occasion: deadline }).then(played);
  }

  if (!kind.takes_amount) return { prompt, controls: commandButton(kind.label, (send) => move(send, `your ${action}`), { kind: "sole" }), takesFocus: true };
  const suggested = kind.is_cash ? Math.min(max, Math.max(min, Math.ceil(mine.stack / 10))) : min;
  const wager = amount(`${cash(min)} to ${cash(max)}${kind.is_cash ? " CC" : ""}`, "amount", { least: min, most: max, value: suggested });
  return {
    prompt,
    controls: commandForm([wager], {
      [min ? kind.label : kind.optional_label]: ({ amount }, send) => move(send, kind.is_cash ? `your bet of ${cash(amount)} CC` : "your move", { amount }),
      ...(min === 0 && { [kind.zero_label]: (_, send) => move(send, "your pass", { amount: 0 }) }),
    }, { unread: [kind.zero_label], kind: "wager" }),
  };
}
