// The form for a new match. It leads with the game and the opponent, and folds the rest away.

import { onSite } from "../lib/address.js";
import { commandForm } from "../lib/command-form.js";
import { fill, h, muted } from "../lib/dom.js";
import { choice } from "../lib/fields.js";
import { valuesOf } from "../lib/form-values.js";
import { hasAutoStart } from "../lib/games.js";
import { FieldError } from "../lib/refusals.js";
import { ADMISSION, gameFields } from "./game-fields.js";
import { BOT_TURN_SECONDS, affordable, openTable, playBots, quickMatch } from "./new-match.js";
import { showPrice } from "./price.js";

/** @type {Record<string, {label: string, button: string, admission: string[], play: typeof openTable}>} */
const OPPONENTS = {
  bot: { label: "A bot", button: "Play a bot", admission: ["private"], play: playBots },
  anyone: { label: "Anyone", button: "Play whoever comes", admission: [], play: quickMatch },
  friends: { label: "Friends", button: "Open the table", admission: ADMISSION, play: openTable },
};

/** @param {Player} me */
export function playForm(me) {
  const boxes = gameFields();
  const opponents = choice("Opponent", Object.fromEntries(Object.entries(OPPONENTS).map(([value, { label }]) => [value, label])));
  const opponent = () => OPPONENTS[opponents.chosen()];
  /** The form suggests a value only for a field that the player has not typed in. @type {Set<EventTarget>} */
  const typedIn = new Set();
  /** @param {string} name */
  const suggested = (name) => boxes.game().options.find((it) => it.name === name).suggested;

  function showOpponent() {
    for (const name of ADMISSION) if (boxes.box(name)) boxes.box(name).hidden = !opponent().admission.includes(name);
    const seconds = boxes.box("turn_seconds").control;
    if (!typedIn.has(seconds)) seconds.value = String(opponent() === OPPONENTS.bot ? BOT_TURN_SECONDS : suggested("turn_seconds"));
    fill(form.querySelector(".buttons button"), opponent().button);
  }

  /** Returns the options to ask for. The suggested cash is first lowered to what the wallet holds. */
  async function chosenOptions() {
    const asked = boxes.optionsIn(valuesOf(form));
    if (opponent() === OPPONENTS.bot) asked.bots = Math.max(1, asked.seats - 1);
    const cashOption = boxes.game().cash_option;
    const { control } = boxes.box(cashOption);
    if (typedIn.has(control)) return asked;
    const lowered = await affordable(me, { ...asked, [cashOption]: suggested(cashOption) });
    if (!typedIn.has(control)) control.value = lowered[cashOption];
    return lowered;
  }

  /** @param {Row} _ @param {import("../lib/command-form.js").Send} send */
  async function play(_, send) {
    if (opponent() === OPPONENTS.anyone && !hasAutoStart(boxes.game())) throw new FieldError({ game: "This game has no quick match. Choose another opponent." });
    return opponent().play(me, await chosenOptions(), send);
  }

  const more = h("details", {},
    h("summary", {}, "More options"),
    h("div", { class: "stack" }, muted("The ", h("a", { href: onSite("/rules#options") }, "rules"), " explain each option."), boxes.options));
  const price = h("p", { class: "price", role: "status" });
  const form = commandForm([boxes.list, opponents, more, price], { Play: play }, { kind: "play-form" });
  showOpponent();
  const showPriceAgain = showPrice(price, me, chosenOptions, boxes.houseRules);
  form.addEventListener("input", ({ target }) => {
    typedIn.add(target);
    showOpponent();
    showPriceAgain();
  });
  return form;
}
