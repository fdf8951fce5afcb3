// @ts-check
// The API's values in the table's words. One that is not known here is shown as it came.

const lookUp = (words) => (value) => words[value] ?? plain(value);

export const plain = (value) => value.replaceAll("_", " ");
export const cash = (amount) => amount.toLocaleString("en");
export const signed = (amount) => (amount > 0 ? "+" : "") + cash(amount);
export const odds = (fraction) => fraction.replace("/", " to ");
export const count = (number, noun) => `${cash(number)} ${noun}${number === 1 ? "" : "s"}`;

export const GAMES = { ny: "Ceelo NY", street: "Street Cee-lo", pot: "Pot Cee-lo" };
export const game = lookUp(GAMES);

export const roll = lookUp({
  four_five_six: "4-5-6",
  pair_six: "pair and a six",
  pair_one: "pair and a one",
  one_two_three: "1-2-3",
});

export const subject = (on) => ({ wins: "wins", loses: "loses" })[on] ?? `rolls ${roll(on)}`;

export function terms({ rules, options }) {
  return [
    count(options.rounds, "round"),
    options.stake == null ? `buy-in ${cash(options.buy_in)}` : `${rules === "pot" ? "ante" : "stake"} ${cash(options.stake)}`,
    options.banker_ace === "loses" && "banker's ace loses",
    options.triple_aces_push && "triple aces push",
    options.bots && "practice",
    options.private && "private",
  ].filter(Boolean).join(" · ");
}
