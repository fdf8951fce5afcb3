// Formats the API's values for players. An unknown value is shown as it came.

/** @param {string} value */
export const plain = (value) => value.replaceAll("_", " ");
/** @param {string} text */
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
/** @param {number} amount */
export const cash = (amount) => amount.toLocaleString("en");
/** @param {number} amount */
export const signed = (amount) => (amount > 0 ? "+" : "") + cash(amount);
/** @param {string} fraction */
export const ratio = (fraction) => fraction.split("/").map(Number).reduce((over, under) => over / under);
/** Odds with a long number are rounded. @param {string} fraction */
export function odds(fraction) {
  if (!/\d{4}/.test(fraction)) return fraction.replace("/", " to ");
  const against = ratio(fraction);
  return against >= 1 ? `about ${against.toFixed(2)} to 1` : `about 1 to ${(1 / against).toFixed(2)}`;
}
/** @param {number} number @param {string} noun */
export const count = (number, noun) => `${cash(number)} ${noun}${number === 1 ? "" : "s"}`;
/** Joins the sentences that apply. @param {(string | false | null)[]} parts */
export const sentences = (...parts) => parts.filter(Boolean).join(" ");

export const ERASED = "(erased)";

/** A name for plain text, where no <bdi> can keep it from reordering its sentence. @param {string} name */
export const isolated = (name) => (/^[ -\u04ff]*$/.test(name) ? name : `\u2068${name}\u2069`);

/** @type {Record<string, string>} */
const ROLLS = { four_five_six: "4-5-6", pair_six: "pair and a six", pair_one: "pair and a one", one_two_three: "1-2-3" };
/** @param {string} result */
export const roll = (result) => ROLLS[result] ?? plain(result);

/** What a side bet is on. @param {string} on */
export function subject(on) {
  if (on === "wins" || on === "loses") return on;
  return `rolls ${/^p(air|oint)/.test(on) ? "a " : ""}${roll(on)}`;
}

export const OLDER_RULES = "older rules: if you are absent, you lose";
/** Whether the match is from before absence was forgiven. @param {{revision?: number}} match */
export const hasOlderRules = ({ revision }) => revision < 3;
