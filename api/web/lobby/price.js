// The line that says what a new match will cost, as the server works it out.

import { onSite } from "../lib/address.js";
import { h, refill } from "../lib/dom.js";
import { cash, count } from "../lib/format.js";
import { gameCalled } from "../lib/games.js";
import { read } from "../lib/http.js";
import { edgeInWords } from "../lib/odds.js";
import { autoRefresh } from "../lib/refresh.js";
import { isTransient } from "../lib/refusals.js";

const WORKING = "Working out the buy-in…";

/** @param {string} rules @param {Row} options @param {Player} me @returns {Child} */
function costInWords(rules, options, me) {
  const game = gameCalled(rules);
  const stake = game.options.find(({ name }) => name === game.cash_option && name !== "buy_in");
  const rounds = count(options.rounds, "round");
  if (options.buy_in === 0) return `${rounds}, for score alone. There is no buy-in. `;
  return [
    stake ? `${rounds}, ${stake.label.toLowerCase()} ${cash(options[stake.name])}. ` : `${rounds}. `,
    "Buy-in: ", h("b", {}, `${cash(options.buy_in)} CC`), ". What is left of it comes back at the end. ",
    options.buy_in > me.balance && [h("b", { class: "bad" }, `Your wallet holds only ${cash(me.balance)} CC. `), h("a", { href: onSite("/wallet") }, "Top it up"), ". "],
  ];
}

/**
 * Returns the function to call when the form around the element has changed.
 * @param {HTMLElement} element @param {Player} me @param {() => Promise<Row>} chosenOptions @param {() => Row} chosenHouseRules
 */
export function showPrice(element, me, chosenOptions, chosenHouseRules) {
  /** @param {string} name */
  const labelOf = (name) => element.closest("form").querySelector(`.field:has([name="${name}"]) label`)?.textContent;
  let changes = 0;

  async function ask() {
    const changesBefore = changes;
    try {
      const asked = await chosenOptions();
      const options = await read("/v1/options", { query: { ...asked, guests: null } });
      const odds = await read("/v1/odds", { query: { rules: asked.rules, players: options.seats, ...chosenHouseRules() } });
      if (changes === changesBefore) refill(element, costInWords(asked.rules, options, me), h("span", { class: "muted" }, edgeInWords(odds)));
    } catch (error) {
      const labels = Object.keys(error.fields ?? {}).map(labelOf);
      if (changes === changesBefore) refill(element, `No buy-in yet. ${labels.length === 1 && labels[0] ? `${labels[0]}: ` : ""}${error.message}`);
      if (isTransient(error)) throw error;
    }
  }

  refill(element, WORKING);
  const askAgain = autoRefresh(ask, { on: /^Cash/, seconds: 3600, gap: 250 });
  return () => {
    changes++;
    refill(element, WORKING); // An earlier price must not stand beside other options.
    askAgain();
  };
}
