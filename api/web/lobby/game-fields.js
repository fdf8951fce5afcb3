// The choice of a game or one of its presets, and the fields for that game's options.

import { fill, h, refill } from "../lib/dom.js";
import { field } from "../lib/fields.js";
import { gameCalled, gameTitle, games, nested, presetOf, settingsOf } from "../lib/games.js";
import { SEALED_WARNING } from "../sealed/signing.js";
import { houseRuleFields, isHouseRule, optionField } from "./option-fields.js";

/** These options say who may play, so they come after the options that say how. */
export const ADMISSION = ["bots", "private", "sealed", "guests"];

/** Returns each game's fields, by its name. Games share the field of an option that they define alike, so its value stays. */
function boxesByGame() {
  /** @type {Map<string, import("../lib/fields.js").Field>} */
  const made = new Map();
  /** @param {Setting} setting */
  function boxOf(setting) {
    const key = JSON.stringify(setting);
    if (!made.has(key)) made.set(key, optionField(setting, setting.name === "sealed" ? `${setting.help} ${SEALED_WARNING}` : setting.help));
    return made.get(key);
  }
  return Object.fromEntries(games.map((game) => {
    // The choice of opponent decides whether a table starts by itself.
    const settings = settingsOf(game).filter(({ name }) => name !== "auto_start");
    const play = settings.filter((it) => !isHouseRule(it) && !ADMISSION.includes(it.name)).map(boxOf);
    const admission = ADMISSION.flatMap((name) => settings.filter((it) => it.name === name)).map(boxOf);
    return [game.name, { play, admission, house: houseRuleFields(game, settings.filter(isHouseRule)) }];
  }));
}

/** A preset's value in the list is `GAME/PRESET`. */
const choices = () => games.flatMap((game) => [[game.name, gameTitle(game.name)], ...game.presets.map(({ name, title }) => [`${game.name}/${name}`, title])]);

export function gameFields() {
  const byGame = boxesByGame();
  const list = field("Game", "game", { options: choices(), whole: true, oninput: showChoice });
  const options = h("div", { class: "fields", oninput: followHouseRules });
  const game = () => gameCalled(list.control.value.split("/")[0]);
  const boxes = () => byGame[game().name];
  const preset = () => game().presets.find(({ name }) => name === list.control.value.split("/")[1]);
  const describe = () => refill(list.querySelector(".hint"), (preset() ?? game()).help);

  function showChoice() {
    const { play, house, admission } = boxes();
    house.setTo(preset()?.options ?? {});
    fill(options, play, house.element, admission);
    describe();
  }

  /** The list names a preset only while the house rules are exactly those of the preset. */
  function followHouseRules() {
    const matching = presetOf(game(), nested(boxes().house.chosen()));
    list.control.value = matching ? `${game().name}/${matching.name}` : game().name;
    describe();
  }

  showChoice();
  return {
    list,
    options,
    game,
    /** @param {string} name */
    box: (name) => [...boxes().play, ...boxes().admission].find(({ control }) => control.name === name),
    houseRules: () => boxes().house.chosen(),
    /** Turns a form's values into options, named as in a query. @param {Row} values @returns {Row} */
    optionsIn: (values) => ({ ...boxes().house.amongValues(values), game: undefined, rules: game().name }),
  };
}
