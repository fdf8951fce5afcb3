// The form for opening a table. The server says what its buy-in would be.

import { actForm } from "../lib/act-form.js";
import { goTo, tableAddress } from "../lib/address.js";
import { h, refill } from "../lib/dom.js";
import { amount, field } from "../lib/fields.js";
import { keepFresh } from "../lib/fresh.js";
import { read } from "../lib/http.js";
import { Mistake, isPassing } from "../lib/refusals.js";
import { valuesOf } from "../lib/typed.js";
import { GAMES, cash } from "../lib/words.js";
import { SEALED_WARNING, whatIsLacking } from "../sealed/signing.js";
import { guestsIn } from "./guests.js";
import { quickMatch } from "./welcome.js";

const NO_STAKE = "0 plays for score alone.";

const optionsByGame = () => ({
  ny: [
    field("Rounds", "rounds", { options: { 3: 3, 5: 5, 7: 7 }, "data-number": true }),
    amount("Stake", "stake", { value: 10, hint: `On each contest. ${NO_STAKE}` }),
  ],
  street: [
    amount("Rounds", "rounds", { value: 10 }),
    amount("Buy-in", "buy_in", { value: 500, hint: "What each player brings." }),
    field("Banker's ace", "banker_ace", { options: { reroll: "is rolled again", loses: "loses" }, hint: "A pair and a one, with three or more playing." }),
    field("Triple aces push", "triple_aces_push", { type: "checkbox", hint: "The banker's 1-1-1 returns every bet." }),
  ],
  pot: [
    amount("Rounds", "rounds", { value: 5 }),
    amount("Ante", "stake", { value: 10, hint: `Paid in each round. ${NO_STAKE}` }),
  ],
});

/** Gives the form, and the function to call when the wallet changes. @param {Player} me */
export function hostingForm(me) {
  const ownOptions = optionsByGame();
  const price = h("p", { class: "price", role: "status" });
  /** @type {number | null} */
  let buyIn = null;

  /** @param {string} chosen */
  function choose(chosen) {
    for (const [rules, fields] of Object.entries(ownOptions)) fields.forEach((it) => (it.hidden = rules !== chosen));
  }

  function showPrice(otherwise = "Working out the buy-in…") {
    const short = buyIn > me.balance && h("b", { class: "bad" }, ` Your wallet holds only ${cash(me.balance)} CC.`);
    if (buyIn === null) refill(price, otherwise);
    else if (buyIn === 0) refill(price, "There is no buy-in: this table plays for score alone.");
    else refill(price, "Buy-in: ", h("b", {}, `${cash(buyIn)} CC`), ". It leaves your wallet now, and what is left of it comes back at the end.", short);
  }

  async function askPrice() {
    try {
      const asked = JSON.stringify(valuesOf(hosting));
      const reply = await read("/v1/options", { query: { ...JSON.parse(asked), guests: null } });
      if (asked !== JSON.stringify(valuesOf(hosting))) return;
      buyIn = reply.buy_in;
      showPrice();
    } catch (error) {
      buyIn = null;
      const boxes = Object.keys(error.fields ?? {}).map((name) => hosting.querySelector(`.field:not([hidden]):has([name="${name}"]) label`)?.textContent);
      showPrice(`No buy-in yet. ${boxes.length === 1 && boxes[0] ? `${boxes[0]}: ` : ""}${error.message}`);
      if (isPassing(error)) throw error;
    }
  }

  /** @param {Row} values @param {import("../lib/act-form.js").Send} send */
  async function open({ guests, ...options }, send) {
    const lack = options.sealed && (await whatIsLacking());
    if (lack) throw new Mistake({ sealed: lack });
    const asked = { ...options, guests: await guestsIn(guests, 7) };
    const { match } = await send("/v1/matches", asked, { what: "your new table", token: me.token });
    return goTo(tableAddress(match.id));
  }

  /** @param {Row} values @param {import("../lib/act-form.js").Send} send */
  function findOpponents({ guests, bots, private: hidden, sealed, ...options }, send) {
    const unfit = Object.entries({ guests, bots, private: hidden }).filter(([, value]) => value);
    if (unfit.length) throw new Mistake(Object.fromEntries(unfit.map(([name]) => [name, "Not in a quick match, which is open to anyone."])));
    if (sealed) throw new Mistake({ sealed: "Not in a quick match, which starts with no word from its host." });
    return quickMatch(me, options, send);
  }

  const game = field("Game", "rules", { options: GAMES, oninput: () => choose(game.control.value) });
  choose("ny");
  const hosting = actForm([
    game,
    amount("Seats", "seats", { value: 2, hint: "Yours and the bots' included." }),
    amount("Bots", "bots", { value: 0, hint: "A match with one is practice." }),
    amount("Seconds a turn", "turn_seconds", { value: 60, hint: "Then the clock moves for you." }),
    Object.values(ownOptions),
    field("Private", "private", { type: "checkbox", hint: "Only guests, and those with its link, see it." }),
    field("Sealed", "sealed", { type: "checkbox", hint: `Not even the operator can know the dice or bet in your name. ${SEALED_WARNING}` }),
    field("Guests", "guests", { lines: true, rows: 1, hint: "One name to a line. Each is invited in their lobby, and their seat is kept." }),
    price,
  ], { "Open the table": open, "Quick match on these terms": findOpponents });
  const priceAgain = keepFresh(askPrice, { seconds: 3600, gap: 250 });
  hosting.addEventListener("input", () => {
    buyIn = null;
    showPrice();
    priceAgain();
  });
  return { hosting, onWallet: () => buyIn !== null && showPrice() };
}
