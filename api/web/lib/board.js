// @ts-check
// Draws a match's state: seats round the bowl, clockwise from the viewer's.

import { dice } from "./dice.js";
import { fill, h, name } from "./dom.js";
import { cash } from "./words.js";

const CLOCKWISE = ["s", "sw", "w", "nw", "n", "ne", "e", "se"];

function seatCard(match, seat, me) {
  const badge = (text, shown) => shown && h("span", { class: `badge ${text}` }, text);
  return h(
    "div",
    { class: match.turn?.seat === seat.seat ? "seat to-act" : "seat" },
    h("span", { class: `name tone-${seat.seat}` }, name(seat.name)),
    h("span", { class: "badges" },
      badge("you", seat.player === me),
      badge("banker", match.banker === seat.seat && !match.ended),
      badge("first", match.banker === null && match.first === seat.seat && !match.ended),
      badge("winner", match.winners.includes(seat.seat)),
      badge("left", seat.left)),
    h("b", {}, `${cash(seat.stack)} CC`),
    h("span", { class: "muted" }, `score ${seat.score}`, seat.bet > 0 && ` · bets\u00a0${cash(seat.bet)}`),
    match.round > 0 && dice(seat.dice),
  );
}

function figures(match) {
  const figure = (label, value) => h("span", {}, h("b", {}, value), label);
  const banked = match.rules !== "pot";
  return [
    figure("round", `${match.round}/${match.options.rounds}`),
    banked && figure("bank", cash(match.bank)),
    figure("pot", cash(match.pot)),
    banked && figure("point", match.point ?? "–"),
  ];
}

export function board(container, me) {
  const bowl = h("div", { class: "bowl" });
  const sums = h("div", { class: "figures" });
  const middle = h("div", { class: "middle" }, bowl, sums);
  const felt = h("div", { class: "board" }, middle);
  fill(container, felt);
  let showing = "";

  function showDice(faces, thrown) {
    if (thrown || String(faces) !== showing) fill(bowl, dice(faces, thrown));
    showing = String(faces);
  }

  function draw(match) {
    const places = match.status === "open" ? match.options.seats : match.seats.length;
    const mine = match.seats.find((seat) => seat.player === me)?.seat ?? 0;
    felt.querySelectorAll(".seat").forEach((card) => card.remove());
    for (let number = 0; number < places; number++) {
      const waiting = number >= places - match.options.bots ? "kept for a bot" : "open seat";
      const seat = match.seats[number];
      const card = seat ? seatCard(match, seat, me) : h("div", { class: "seat empty" }, waiting);
      card.style.gridArea = CLOCKWISE[Math.round((((number - mine + places) % places) * 8) / places)];
      felt.append(card);
    }
    fill(sums, figures(match));
    showDice(match.last_roll?.dice, false);
  }

  return { draw, throwDice: (faces) => showDice(faces, true) };
}
