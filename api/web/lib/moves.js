// @ts-check
// The moves that a match's state offers to the viewer.

import { command, random } from "./client.js";
import { name } from "./dom.js";
import { nameField, register } from "./door.js";
import { action, amount, form } from "./forms.js";
import { invite, path, start } from "./match.js";
import { cash } from "./words.js";

export const seatOf = (match, me) => match.seats.find((seat) => seat.player === me?.id);
export const isFull = (match) => match.seats.length + match.options.bots >= match.options.seats;
export const awaitedGuests = (match) => match.options.guests.filter((id) => !seatOf(match, { id }));

/** Whether every free seat is kept for somebody else. */
export function isKeptFrom(match, me) {
  const { seats, bots, guests } = match.options;
  return !guests.includes(me?.id) && match.seats.length + bots + awaitedGuests(match).length >= seats;
}

/** Gives `{prompt, controls}`. `played` is handed each command's reply. */
export function movesFor(match, me, played) {
  const mine = seatOf(match, me);
  const send = (verb, body) => command(`${path}/${verb}`, body, { token: me.token }).then(played);
  if (match.ended) return afterTheEnd(match, mine && me);
  if (match.status === "open") {
    if (!mine) return toJoin(match, me, send);
    if (match.options.auto_start) return { prompt: "Waiting for players. The match starts as its last seat is taken." };
    if (mine.seat !== 0) return { prompt: "Waiting for the host to start." };
    if (match.seats.length + match.options.bots < 2) {
      return { prompt: awaitedGuests(match).length ? "Waiting for your guests, whose seats are kept." : "Waiting for a player. Send the invite link." };
    }
    return { prompt: "Start when you are ready.", controls: action("Start", () => start(match, me.token).then(played)) };
  }
  const { seat, action: verb, min, max } = match.turn;
  const { round } = match;
  if (seat !== mine?.seat) return { prompt: [name(match.seats[seat].name), ` to ${verb}.`] };
  if (verb === "roll") {
    const prompt = match.point ? `Your roll. Beat the point of ${match.point}.` : "Your roll.";
    return { prompt, controls: action("Roll", () => send("roll", { round }), { class: "roll" }) };
  }
  const [bet, decline] = verb === "fade" ? ["Fade", "Pass"] : [match.bank ? "Add to the bank" : "Post the bank", "Let it stand"];
  const buttons = { [bet]: (values) => send(verb, { ...values, round }) };
  if (min === 0) buttons[decline] = () => send(verb, { amount: 0, round });
  const value = Math.min(max, Math.max(min, Math.ceil(mine.stack / 10)));
  const wager = amount(`Amount, ${cash(min)} to ${cash(max)}`, "amount", { min, max, value });
  return { prompt: `Your turn to ${verb}.`, controls: form([wager], buttons) };
}

function toJoin(match, me, send) {
  if (isFull(match)) return { prompt: "Every seat is taken. You can watch." };
  if (isKeptFrom(match, me)) return { prompt: "Every free seat is kept for a guest. You can watch." };
  const prompt = `There is a seat for you. The buy-in is ${cash(match.options.buy_in)}.`;
  const seating = () => ({ seed: random(), invite });
  if (me) return { prompt, controls: action("Join", () => send("join", seating())) };
  async function registerAndJoin(values) {
    const { token } = await register(values.name);
    // If the seat has just gone, the page that loads says so.
    await command(`${path}/join`, seating(), { token }).finally(() => location.reload());
  }
  return { prompt, controls: form([nameField()], { Join: registerAndJoin }) };
}

function afterTheEnd(match, player) {
  const winners = match.winners.map((seat, n) => [n > 0 && " and ", name(match.seats[seat].name)]);
  const outcome = winners.length ? [winners, winners.length > 1 ? " share the victory." : " wins."] : "Nobody wins.";
  async function playAgain() {
    const next = await command(`${path}/rematch`, { seed: random() }, { token: player.token }).then(
      (reply) => reply.match.id,
      (error) => error.problem?.match ?? Promise.reject(error), // you are already seated there
    );
    location.assign(`/matches/${next}`);
  }
  return {
    prompt: match.status === "finished" ? outcome : "This match was cancelled, and everyone refunded.",
    controls: player && action("Play again", playAgain),
  };
}
