// The table's side bets: what the house offers now and would pay, and what became of the viewer's.

import { address } from "../lib/address.js";
import { commandForm } from "../lib/command-form.js";
import { invite, path } from "../lib/current-match.js";
import { fill, h, muted, name, refill } from "../lib/dom.js";
import { amount, field } from "../lib/fields.js";
import { wholeNumber } from "../lib/form-values.js";
import { cash, isolated, odds, subject } from "../lib/format.js";
import { gameCalled } from "../lib/games.js";
import { read } from "../lib/http.js";
import { autoRefresh } from "../lib/refresh.js";
import { FieldError } from "../lib/refusals.js";
import { registrationForm } from "../lib/registration.js";

/** @param {Match | null} match */
const takesBets = (match) => match?.status === "playing" && !match.options.sealed && gameCalled(match.rules).has_side_bets;

const MAX_AMOUNT = 1_000_000_000;

/** @param {Offer} offer */
const keyOf = (offer) => `${offer.seat} ${offer.on}`;

/** Returns the form, and the function that shows it a state. @param {Player} me @param {import("./moves.js").Played} played */
function betForm(me, played) {
  const choice = field("Bet that", "choice", { options: {}, whole: true, required: true });
  const stake = amount("Amount", "amount", { value: 10, least: 1, most: MAX_AMOUNT });
  const pays = h("p", { class: "price", role: "status" });
  const change = h("p", { class: "doubt", role: "status" });
  /** @type {Match} */
  let match;
  /**
   * The offers in view, with the round and the amount that they were read for.
   * @type {{offers: Offer[], round?: number, amount?: number}}
   */
  let quote = { offers: [] };
  let isPlacing = false;

  const chosen = () => quote.offers.find((offer) => keyOf(offer) === choice.control.value);
  /** @param {Offer} offer */
  const inWords = (offer) => `${isolated(match.seats[offer.seat].name)} ${subject(offer.on)}`;
  function typedAmount() {
    const number = wholeNumber(stake.control.value);
    return number >= 1 && number <= MAX_AMOUNT ? number : null;
  }

  function showPayout() {
    const [offer, typed] = [chosen(), typedAmount()];
    if (!offer || !typed) refill(pays, "Choose a bet and an amount, to see what it pays.");
    else if (typed !== quote.amount) refill(pays, "Working out what it pays…");
    else if (offer.payout === typed) refill(pays, "At these odds that is too little to win anything.");
    else refill(pays, "If it wins you get ", h("b", {}, `${cash(offer.payout)} CC`), `: your ${cash(typed)} back, and ${cash(offer.payout - typed)} won.`);
  }

  /** @param {Offer | undefined} before */
  function showChange(before) {
    const after = chosen();
    if (!before || before.odds === after?.odds) return;
    fill(change, after ? `The odds have changed from ${odds(before.odds)} to ${odds(after.odds)}.` : `“${inWords(before)}” is no longer on offer.`);
    betting.rest();
  }

  async function readOffers() {
    if (!takesBets(match)) return;
    const [asked, typed] = [match, typedAmount()];
    const { offers } = await read(`${path}/side-bets`, { token: me.token, query: { invite, amount: typed } });
    if (asked !== match) return;
    const before = chosen();
    quote = { offers, round: asked.round, amount: typed };
    refill(choice.control,
      h("option", { value: "" }, offers.length ? "Choose…" : "No bet is on offer just now"),
      quote.offers.map((offer) => h("option", { value: keyOf(offer) }, `${inWords(offer)}: ${odds(offer.odds)}`)));
    choice.control.value = before && quote.offers.some((offer) => keyOf(offer) === keyOf(before)) ? keyOf(before) : "";
    if (!isPlacing) showChange(before);
    showPayout();
  }

  /** @param {Row} values @param {import("../lib/command-form.js").Send} send */
  async function place({ amount }, send) {
    const offer = chosen();
    if (!offer) throw new FieldError({ choice: "Choose one." });
    const bet = `${cash(amount)} CC that ${inWords(offer)}`;
    const body = { seat: offer.seat, on: offer.on, odds: offer.odds, amount, round: quote.round };
    isPlacing = true;
    try {
      await played(await send(address(`${path}/side-bets`, { invite }), body, { what: `your side bet of ${bet}`, token: me.token }));
    } finally {
      isPlacing = false;
      again();
    }
    return `You bet ${bet}.`;
  }

  const betting = commandForm([choice, change, stake, pays], { "Place the bet": place }, { quiet: true, clears: ["choice"] });
  const again = autoRefresh(readOffers, { gap: 150, seconds: 3600, onTrouble: (text) => text && refill(pays, text) });
  betting.addEventListener("input", () => {
    fill(change);
    showPayout();
    if (typedAmount() !== quote.amount) again();
  });
  /** @param {Match} state */
  function show(state) {
    match = state;
    again();
  }
  return { betting, show };
}

/** @param {HTMLElement} container @param {Player | null} me @param {import("./moves.js").Played} played */
export function sideBets(container, me, played) {
  const { betting, show } = me ? betForm(me, played) : { betting: registrationForm({ "Sit down to bet": null }), show: null };
  const about = muted("Bet against the house on another seat's dice, once the round's bets are down.");
  const [open, over] = [h("ul", { id: "open-bets" }), h("ul", { id: "ended-bets" })];
  const showCard = () => (container.hidden = betting.hidden && !over.children.length);
  container.append(about, betting, open, over);

  return {
    /** @param {Match} match */
    table(match) {
      about.hidden = betting.hidden = !takesBets(match);
      refill(open, match.side_bets.filter((bet) => bet.player === me?.id).map((bet) =>
        h("li", {}, `Open: ${cash(bet.amount)} CC that `, name(match.seats[bet.seat].name), ` ${subject(bet.on)}, at ${odds(bet.odds)}.`)));
      showCard();
      show?.(match);
    },
    /** @param {Frame[]} frames The frames that settled the viewer's bets. */
    ended(frames) {
      refill(over, frames.toReversed().map(({ data, says }) => h("li", { class: data.outcome === "won" ? "good" : "muted" }, says)));
      showCard();
    },
  };
}
