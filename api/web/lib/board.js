// Draws a match's state: seats round the bowl, clockwise from the viewer's.

import { dice } from "./dice.js";
import { fill, h, name, refill } from "./dom.js";
import { cash, signed } from "./format.js";
import { gameCalled } from "./games.js";

const CLOCKWISE = ["s", "sw", "w", "nw", "n", "ne", "e", "se"];

/**
 * @typedef {object} Emphasis
 * @property {number[]} [lit] The seats that act, in place of the one whose turn it is.
 * @property {number[]} [tied] The seats that are playing off a tie.
 * @property {number[]} [gains] What each seat has just won or lost.
 * @property {string} [gainsLabel] Says what the gains cover, if that is more than the latest round.
 * @property {boolean} [thrown] The dice in the bowl have just been thrown.
 */

/** @param {Match} match @param {Seat} seat @param {string | undefined} me @param {string | undefined} departure @param {Emphasis} emphasis */
function seatCard(match, seat, me, departure, { lit = [match.turn?.seat], gains = [], gainsLabel, tied = [] }) {
  /** @param {string} text @param {boolean} shown */
  const badge = (text, shown) => shown && h("span", { class: `badge ${text}` }, text);
  const hasForfeited = Boolean(match.forfeited?.includes(seat.seat)) && !match.ended && !seat.left;
  const isOut = match.out.includes(seat.seat) && !seat.left && !hasForfeited;
  const gain = gains[seat.seat];
  const marks = ["seat", lit.includes(seat.seat) && "to-act", (isOut || hasForfeited || seat.left) && "idle", seat.player === me && "own"];
  return h("div", { class: marks.filter(Boolean).join(" ") },
    h("span", { class: "badges" },
      badge("you", seat.player === me),
      badge("banker", match.banker === seat.seat && !match.ended),
      badge("first", match.banker === null && match.first === seat.seat && !match.ended && !tied.length),
      badge("tied", tied.includes(seat.seat)),
      badge("winner", match.winners.includes(seat.seat)),
      badge("out", isOut),
      badge("forfeit", hasForfeited),
      badge(departure, seat.left && Boolean(departure))),
    h("span", { class: `name tone-${seat.seat}`, title: seat.name, dir: "auto" }, seat.name),
    h("b", {}, `${cash(seat.stack)} CC`),
    h("span", { class: "muted" }, `score\u00a0${seat.score}`),
    match.round > 0 && h("span", { class: "throw" },
      dice(seat.dice),
      seat.bet > 0 && h("span", { class: "muted" }, `bet\u00a0${cash(seat.bet)}`),
      Boolean(gain) && h("span", {},
        h("b", { class: `gain ${gain > 0 ? "good" : "bad"}` }, signed(gain)),
        gainsLabel && h("span", { class: "muted" }, ` ${gainsLabel}`))));
}

/** @param {Match} match @param {number} place The position among the seats that nobody has taken. */
function emptyCard(match, place) {
  const kinds = [
    ...Array(match.free_seats).fill("free seat"),
    ...match.awaited.map(() => "kept for a guest"),
    ...Array(match.options.bots).fill("kept for a bot"),
  ];
  // In a rematch, nobody else may take the seat of a guest who declined.
  return h("div", { class: "seat empty" }, kinds[place] ?? "declined");
}

/** @param {Match} match */
function figures(match) {
  /** @param {string} label @param {Child} value */
  const figure = (label, value) => h("span", {}, h("b", {}, value), label);
  const banked = gameCalled(match.rules).has_bank;
  return [
    figure("round", `${match.round}/${match.options.rounds}`),
    banked && figure("bank", cash(match.bank)),
    figure("pot", cash(match.pot)),
    banked && figure("point", match.point ?? "–"),
  ];
}

/**
 * Returns the function that draws a state.
 * @param {HTMLElement} container @param {string | undefined} me @param {import("./departures.js").Departures} departures
 */
export function board(container, me, departures) {
  const bowl = h("div", { class: "bowl" });
  const thrower = h("span", { class: "thrower" });
  const sums = h("div", { class: "figures" });
  const felt = h("div", { class: "board" }, sums, h("div", { class: "dish" }, bowl, thrower));
  fill(container, felt);
  let showing = "";

  /** @param {Match} match @param {boolean} thrown */
  function drawBowl({ last_roll: last, seats }, thrown) {
    if (thrown || String(last?.dice) !== showing) fill(bowl, dice(last?.dice, thrown));
    showing = String(last?.dice);
    const [own, others] = last?.bust ? ["you are bust", " is bust"] : ["you threw", " threw"];
    refill(thrower, last && (seats[last.seat].player === me ? own : [name(seats[last.seat].name), others]));
  }

  return (/** @type {Match} */ match, /** @type {Emphasis} */ emphasis = {}) => {
    const places = match.status === "open" ? match.options.seats : match.seats.length;
    const mine = match.seats.find((seat) => seat.player === me)?.seat ?? 0;
    felt.classList.toggle("for-two", places === 2);
    felt.querySelectorAll(".seat").forEach((card) => card.remove());
    for (let number = 0; number < places; number++) {
      const seat = match.seats[number];
      const card = seat ? seatCard(match, seat, me, departures.get(seat.player), emphasis) : emptyCard(match, number - match.seats.length);
      card.style.gridArea = CLOCKWISE[Math.round((((number - mine + places) % places) * 8) / places)];
      felt.append(card);
    }
    refill(sums, figures(match));
    drawBowl(match, emphasis.thrown);
  };
}
