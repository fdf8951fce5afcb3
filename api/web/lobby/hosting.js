// The form for opening a table. The server says what its buy-in and its odds would be.

import { actForm } from "../lib/act-form.js";
import { goTo, tableAddress } from "../lib/address.js";
import { fill, h, refill } from "../lib/dom.js";
import { edgeInWords } from "../lib/edge.js";
import { field } from "../lib/fields.js";
import { keepFresh } from "../lib/fresh.js";
import { gameCalled, gameTitles, games, nested, settingsOf } from "../lib/games.js";
import { read } from "../lib/http.js";
import { Mistake, isPassing } from "../lib/refusals.js";
import { valuesOf } from "../lib/typed.js";
import { cash } from "../lib/words.js";
import { SEALED_WARNING, whatIsLacking } from "../sealed/signing.js";
import { guestsIn } from "./guests.js";
import { houseRuleFields, isHouseRule, optionField } from "./option-fields.js";
import { quickMatch } from "./welcome.js";

// These say who may play, so they come after the options that say how.
const ADMISSION = ["private", "sealed", "guests"];

/** Each game's boxes, by its name. Games share the box of an option that they define alike, so its value stays. */
function boxesByGame() {
  /** @type {Map<string, HTMLElement>} */
  const made = new Map();
  /** @param {Setting} setting */
  function boxOf(setting) {
    const key = JSON.stringify(setting);
    if (!made.has(key)) made.set(key, optionField(setting, setting.name === "sealed" ? `${setting.help} ${SEALED_WARNING}` : setting.help));
    return made.get(key);
  }
  return Object.fromEntries(games.map((game) => {
    // The second button opens a table that starts by itself.
    const settings = settingsOf(game).filter(({ name }) => name !== "auto_start");
    const play = settings.filter((it) => !isHouseRule(it) && !ADMISSION.includes(it.name));
    const admission = ADMISSION.flatMap((name) => settings.filter((it) => it.name === name));
    const house = houseRuleFields(game, settings.filter(isHouseRule), game.presets);
    return [game.name, { house, elements: [play.map(boxOf), house.elements, admission.map(boxOf)] }];
  }));
}

/** Gives the form, and the function to call when the wallet changes. @param {Player} me */
export function hostingForm(me) {
  const boxes = boxesByGame();
  const ownBoxes = h("div", { class: "contents" }, boxes[games[0].name].elements);
  const price = h("p", { class: "price", role: "status" });
  /** @type {{buyIn: number, edge: string} | null} */
  let quote = null;

  /** The form's values, named as in a query. @param {Row} values */
  const chosen = (values) => boxes[values.rules].house.amongValues(values);

  function showPrice(otherwise = "Working out the buy-in…") {
    if (!quote) return refill(price, otherwise);
    const { buyIn, edge } = quote;
    if (buyIn === 0) return refill(price, "There is no buy-in: this table plays for score alone. ", edge);
    const short = buyIn > me.balance && h("b", { class: "bad" }, `Your wallet holds only ${cash(me.balance)} CC. `);
    return refill(price, "Buy-in: ", h("b", {}, `${cash(buyIn)} CC`), ". It leaves your wallet now, and what is left of it comes back at the end. ", short, edge);
  }

  async function askPrice() {
    try {
      const asked = chosen(valuesOf(hosting));
      const houseRules = boxes[asked.rules].house.chosen();
      const options = await read("/v1/options", { query: { ...asked, guests: null } });
      const odds = await read("/v1/odds", { query: { rules: asked.rules, players: options.seats, ...houseRules } });
      if (JSON.stringify(asked) !== JSON.stringify(chosen(valuesOf(hosting)))) return;
      quote = { buyIn: options.buy_in, edge: edgeInWords(odds) };
      showPrice();
    } catch (error) {
      quote = null;
      const labels = Object.keys(error.fields ?? {}).map((name) => hosting.querySelector(`.field:has([name="${name}"]) label`)?.textContent);
      showPrice(`No buy-in yet. ${labels.length === 1 && labels[0] ? `${labels[0]}: ` : ""}${error.message}`);
      if (isPassing(error)) throw error;
    }
  }

  /** @param {Row} values @param {import("../lib/act-form.js").Send} send */
  async function open({ guests, ...values }, send) {
    const lack = values.sealed && (await whatIsLacking());
    if (lack) throw new Mistake({ sealed: lack });
    const asked = { ...nested(chosen(values)), guests: await guestsIn(guests, 7) };
    const { match } = await send("/v1/matches", asked, { what: "your new table", token: me.token });
    return goTo(tableAddress(match.id));
  }

  /** @param {Row} values @param {import("../lib/act-form.js").Send} send */
  function findOpponents({ guests, bots, private: hidden, sealed, ...values }, send) {
    if (!gameCalled(values.rules).options.some(({ name }) => name === "auto_start")) throw new Mistake({ rules: "This game has no quick match. Open a table instead." });
    const unfit = Object.entries({ guests, bots, private: hidden }).filter(([, value]) => value);
    if (unfit.length) throw new Mistake(Object.fromEntries(unfit.map(([name]) => [name, "Not in a quick match, which is open to anyone."])));
    if (sealed) throw new Mistake({ sealed: "Not in a quick match, which starts with no word from its host." });
    return quickMatch(me, nested(chosen(values)), send);
  }

  const game = field("Game", "rules", { options: gameTitles(), oninput: () => fill(ownBoxes, boxes[game.control.value].elements) });
  const hosting = actForm([game, ownBoxes, price], { "Open the table": open, "Quick match on these terms": findOpponents });
  const priceAgain = keepFresh(askPrice, { seconds: 3600, gap: 250 });
  hosting.addEventListener("input", () => {
    quote = null;
    showPrice();
    priceAgain();
  });
  return { hosting, onWallet: () => quote && showPrice() };
}
