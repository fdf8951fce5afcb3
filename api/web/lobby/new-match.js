// The three ways to a new match: against bots, against whoever comes, and at a table for friends.

import { random } from "../client/src/bytes.js";
import { goTo, tableAddress } from "../lib/address.js";
import { gameCalled, nested } from "../lib/games.js";
import { firstRows, read } from "../lib/http.js";
import { tellNextPage } from "../lib/notices.js";
import { FieldError } from "../lib/refusals.js";
import { startOnArrival } from "../lib/seats.js";
import { whatIsLacking } from "../sealed/signing.js";
import { guestsIn } from "./guests.js";

/** @typedef {import("../lib/command-form.js").Send} Send */

// A bot does not mind waiting while a newcomer reads the table.
export const BOT_TURN_SECONDS = 300;
const MAX_OPEN_MATCHES = 100;

/** Returns the options that a game suggests in place of its defaults. @param {Game} game @returns {Row} */
export function suggestedOptions(game) {
  const suggested = game.options.filter((it) => it.type === "integer" && it.suggested !== it.default);
  return { rules: game.name, ...Object.fromEntries(suggested.map((it) => [it.name, it.suggested])) };
}

/**
 * Returns the options with no more cash than the wallet holds now. A player who is short plays for
 * score alone if the game allows that, and otherwise for what they have.
 * @param {Player} me @param {Row} asked The options, named as in a query. @returns {Promise<Row>}
 */
export async function affordable({ token }, asked) {
  const game = gameCalled(asked.rules);
  const [{ balance }, options] = await Promise.all([read("/v1/me", { token }), read("/v1/options", { query: { ...asked, guests: null } })]);
  if (options.buy_in <= balance) return asked;
  const canPlayForScore = game.options.find(({ name }) => name === game.cash_option).range[0] === 0;
  const wanted = options[game.cash_option];
  return { ...asked, [game.cash_option]: canPlayForScore ? 0 : Math.floor((wanted * balance) / options.buy_in) || wanted };
}

/** @param {Player} me @param {Row} options @param {Send} send */
export async function playBots(me, options, send) {
  const { match } = await send("/v1/matches", nested(options), { what: "your new match with a bot", token: me.token });
  startOnArrival(match.id);
  return goTo(tableAddress(match.id));
}

/**
 * The API lets a program wait at many tables. A person can watch only one, so they return to it.
 * @param {Player} me @param {Row} options @param {Send} send
 */
export async function quickMatch({ id, token }, options, send) {
  const { items } = await firstRows("/v1/matches", { token, query: { status: "open", player: id } }, MAX_OPEN_MATCHES);
  const waiting = items.find((match) => match.options.auto_start && !match.options.private && !match.options.guests.length);
  if (waiting) {
    tellNextPage("You are already waiting here, so you paid nothing more. To ask for other terms, first leave this table.");
    return goTo(tableAddress(waiting.id));
  }
  const { match } = await send("/v1/quick-match", { ...nested(options), seed: random() }, { what: "your quick match", token });
  return goTo(tableAddress(match.id));
}

/** @param {Player} me @param {Row} options @param {Send} send */
export async function openTable(me, { guests, ...options }, send) {
  const lack = options.sealed && (await whatIsLacking());
  if (lack) throw new FieldError({ sealed: lack });
  const { match } = await send("/v1/matches", { ...nested(options), guests: await guestsIn(guests, 7) }, { what: "your new table", token: me.token });
  return goTo(tableAddress(match.id));
}
