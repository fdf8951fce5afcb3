// The table's side bets: what the house offers now, and the bets that are open.

import { command, read } from "./client.js";
import { fill, h, muted, name } from "./dom.js";
import { nameField, register } from "./door.js";
import { amount, field, form } from "./forms.js";
import { invite, path } from "./match.js";
import { cash, odds, subject } from "./words.js";

/** Gives the function that shows a state. */
export function sideBets(container, me, played) {
  const options = { token: me?.token, query: { invite } };
  const choice = field("Bet that", "choice", { options: {}, whole: true });
  const select = choice.querySelector("select");
  const closed = muted("Side bets open once the round's bets are down.");
  const open = h("ul");
  const keyOf = (offer) => `${offer.seat} ${offer.on}`;
  let offers = [];
  let latest;

  async function place(values) {
    const offer = offers.find((it) => keyOf(it) === values.choice);
    if (!offer) throw new Error("Choose a bet. The one that you chose may be off.");
    await played(await command(`${path}/side-bets`, { ...offer, amount: values.amount, round: latest.round }, options));
  }
  const betting = me
    ? form([choice, amount("Amount", "amount", { value: 10 })], { "Place the bet": place }, { quiet: true })
    : form([nameField()], { "Sit down to bet": (values) => register(values.name).then(() => location.reload()) });
  const slip = betting.firstChild; // hidden alone, so that a refusal stays in view
  container.append(closed, betting, open);

  function showOffers(match) {
    const chosen = select.value;
    fill(select, h("option", { value: "" }, "Choose…"), offers.map((offer) =>
      h("option", { value: keyOf(offer), selected: keyOf(offer) === chosen },
        `${match.seats[offer.seat].name} ${subject(offer.on)}: ${odds(offer.odds)}`)));
    closed.hidden = offers.length > 0;
    slip.hidden = !offers.length;
  }

  return async (match) => {
    latest = match;
    container.hidden = match.status !== "playing";
    fill(open, match.side_bets.filter((bet) => bet.player === me?.id).map((bet) =>
      h("li", {}, `Your ${cash(bet.amount)}: `, name(match.seats[bet.seat].name), ` ${subject(bet.on)}, at ${odds(bet.odds)}`)));
    if (container.hidden) return;
    const fresh = await read(`${path}/side-bets`, options).then((reply) => reply.offers, () => []);
    if (match !== latest || (fresh.length && JSON.stringify(fresh) === JSON.stringify(offers))) return;
    offers = fresh;
    showOffers(match);
  };
}
