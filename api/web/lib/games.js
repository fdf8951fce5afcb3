// The server's games, with their moves and options, from /v1/games. No other script names a game.

import { OLDER_RULES, capital, cash, count, hasOlderRules, plain } from "./format.js";
import { read } from "./http.js";
import { withRetries } from "./retry.js";

/** The first game is the default. A page must await `loadGames` before it reads this. @type {Game[]} */
export const games = [];

export async function loadGames() {
  const { items } = await withRetries(() => read("/v1/games"));
  games.splice(0, games.length, ...items);
}

/** @param {string} rules */
export const gameCalled = (rules) => games.find((game) => game.name === rules);
/** The game whose matches make up a tournament. */
export const tournamentGame = () => gameCalled("ny");
/** @param {string} rules */
export const gameTitle = (rules) => capital(gameCalled(rules)?.title ?? plain(rules));
/** Each game's title, by its name. */
export const gameTitles = () => Object.fromEntries(games.map(({ name }) => [name, gameTitle(name)]));
/** The types of the events that settle stakes, in any game. */
export const settlingEvents = () => games.flatMap((game) => game.settling_events);
/** @param {Match} match @param {string} action */
export const moveCalled = ({ rules }, action) => gameCalled(rules).moves.find((move) => move.name === action);

/** Whether the server can start a match of this game, with no word from its host. @param {Game} game */
export const hasAutoStart = (game) => game.options.some(({ name }) => name === "auto_start");

/** A game's options, with an object's members in its place, named as in a query. @param {Game} game @returns {Setting[]} */
export const settingsOf = (game) => game.options.flatMap((option) => {
  const within = (/** @type {string | null} */ name) => name && `${option.name}.${name}`;
  return option.members.length ? option.members.map((it) => ({ ...it, name: within(it.name), defaults_to: within(it.defaults_to) })) : [option];
});

/** @param {Row} options @param {string} name A dot names a member of an option. @returns {any} */
export const valueIn = (options, name) => name.split(".").reduce((within, part) => within?.[part], options);

/** Turns the dotted names of a form or a query into the objects of a request's body. @param {Row} values */
export function nested(values) {
  /** @type {Row} */
  const options = {};
  for (const [name, value] of Object.entries(values)) {
    const [outer, inner] = name.split(".");
    options[outer] = inner ? { ...options[outer], [inner]: value } : value;
  }
  return options;
}

/** A phrase for each house rule among these options. @param {Game} game @param {Row} options */
export const houseRules = (game, options) => settingsOf(game)
  .filter(({ name, defaults_to: other }) => !other || valueIn(options, name) !== valueIn(options, other))
  .flatMap(({ name, house_rules: rules }) => rules.filter(({ value }) => value === valueIn(options, name)))
  .map(({ says }) => says);

/** The preset that has exactly these house rules, if any. @param {Game} game @param {Row} options */
export const presetOf = (game, options) =>
  game.presets.find((preset) => String(houseRules(game, preset.options)) === String(houseRules(game, options)));

/** A sentence, or nothing if there is no house rule. @param {Game} game @param {Row} options */
export function houseRulesInFull(game, options) {
  const phrases = houseRules(game, options);
  return phrases.length > 0 && `House rules: ${phrases.join("; ")}.`;
}

/** The most that a contest can cost, as a multiple of its stake. @param {Match} match */
export const largestMultiple = ({ options }) => Math.max(1, ...Object.values(options.payouts ?? {}));

/** A match's options in one line. @param {{rules: string, options: Row, revision?: number}} match */
export function terms({ rules, options, revision }) {
  const game = gameCalled(rules);
  const stake = game.options.find(({ name }) => name === game.cash_option && name !== "buy_in");
  return [
    options.tournament && "tournament",
    options.sealed && "sealed",
    count(options.rounds, "round"),
    stake && `${stake.label.toLowerCase()} ${cash(options[stake.name])}`,
    houseRules(game, options).length > 0 && (presetOf(game, options)?.title ?? "house rules"),
    options.buy_in > 0 && `buy-in ${cash(options.buy_in)}`,
    `${cash(options.turn_seconds)} s a turn`,
    options.bots && "practice",
    options.private && "private",
    (options.sealed || options.tournament) && hasOlderRules({ revision }) && OLDER_RULES,
  ].filter(Boolean).join(" · ");
}
