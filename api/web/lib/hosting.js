// @ts-check
// The lobby's form for opening a table.

import { command } from "./client.js";
import { amount, field, form } from "./forms.js";
import { GAMES } from "./words.js";

export function hostingForm({ token }) {
  const ownOptions = {
    ny: [field("Rounds", "rounds", { options: { 3: 3, 5: 5, 7: 7 } }), amount("Stake", "stake", { value: 10 })],
    street: [
      amount("Rounds", "rounds", { value: 10 }),
      amount("Buy-in", "buy_in", { value: 500 }),
      field("Banker's ace", "banker_ace", { options: { reroll: "is rolled again", loses: "loses" } }),
      field("Triple aces push", "triple_aces_push", { type: "checkbox" }),
    ],
    pot: [amount("Rounds", "rounds", { value: 5 }), amount("Ante", "stake", { value: 10 })],
  };
  function choose(chosen) {
    for (const [rules, fields] of Object.entries(ownOptions)) fields.forEach((it) => (it.hidden = rules !== chosen));
  }
  async function open(options) {
    const { match } = await command("/v1/matches", { ...options, rounds: Number(options.rounds) }, { token });
    location.assign(`/matches/${match.id}`);
  }
  choose("ny");
  return form([
    field("Game", "rules", { options: GAMES, onchange: (event) => choose(event.target.value) }),
    amount("Seats", "seats", { value: 2 }),
    amount("Bots", "bots", { value: 0 }),
    amount("Seconds a turn", "turn_seconds", { value: 60 }),
    Object.values(ownOptions),
    field("Private", "private", { type: "checkbox" }),
  ], { "Open the table": open });
}
