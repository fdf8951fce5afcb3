// The form for hosting a tournament.

import { goTo, tournamentAddress } from "../lib/address.js";
import { commandForm } from "../lib/command-form.js";
import { amount, field } from "../lib/fields.js";
import { tournamentGame } from "../lib/games.js";
import { guestsIn } from "./guests.js";
import { houseRuleFields, isHouseRule, optionField } from "./option-fields.js";

/** @param {Player} me */
export function tournamentForm(me) {
  const game = tournamentGame();
  // A tournament has no stake, so the form leaves out payouts, which are members of an option.
  const house = houseRuleFields(game, game.options.filter(isHouseRule));
  /** @param {Row} values @param {import("../lib/command-form.js").Send} send */
  async function open({ guests, ...options }, send) {
    const asked = { ...house.amongValues(options), guests: await guestsIn(guests, 63) };
    const { id } = await send("/v1/tournaments", asked, { what: "your new tournament", token: me.token });
    return goTo(tournamentAddress(id));
  }
  return commandForm([
    field("Title", "title", { required: true, whole: true }),
    amount("Entry fee", "entry_fee", { value: 100, hint: "You enter too, and pay it now." }),
    amount("Places", "places", { value: 8, hint: "The most who can enter." }),
    amount("Runner-up's percent", "runner_up_percent", { value: 25, hint: "Of the pool. The champion gets the rest." }),
    optionField({ ...game.options.find(({ name }) => name === "rounds"), label: "Rounds a match" }, ""),
    amount("Seconds to move", "turn_seconds", { value: 60, hint: "Then the clock moves for you." }),
    amount("Seconds to sit down", "check_in_seconds", { value: 300, hint: "At each match. Then the clock throws for you." }),
    house.element,
    field("Keep places for", "guests", { lines: true, rows: 1, hint: "One name to a line." }),
  ], { "Open the tournament": open });
}
