// The top of the lobby: the quick ways to a table, and the door for somebody who is signed out.

import { signIn } from "../account/link-sign-in.js";
import { random } from "../client/src/bytes.js";
import { actForm } from "../lib/act-form.js";
import { goTo, tableAddress } from "../lib/address.js";
import { h, muted } from "../lib/dom.js";
import { registrationForm } from "../lib/door.js";
import { field } from "../lib/fields.js";
import { games } from "../lib/games.js";
import { read } from "../lib/http.js";
import { startOnArrival } from "../lib/seats.js";
import { cash } from "../lib/words.js";

/** @typedef {import("../lib/act-form.js").Send} Send */

const BOT_TURN_SECONDS = 300;

/**
 * The game's suggested options, with no more cash than the wallet holds at the press.
 * @param {Player} me @param {Game} game @param {string} [preset] @returns {Promise<Row>}
 */
async function affordable({ token }, game, preset) {
  const suggested = game.options.filter((it) => it.type === "integer" && it.suggested !== it.default).map((it) => [it.name, it.suggested]);
  const asked = { rules: game.name, preset, ...Object.fromEntries(suggested) };
  const [{ balance }, options] = await Promise.all([read("/v1/me", { token }), read("/v1/options", { query: asked })]);
  if (options.buy_in <= balance) return asked;
  const canPlayForScore = game.options.find(({ name }) => name === game.cash_option).range[0] === 0;
  const wanted = options[game.cash_option];
  return { ...asked, [game.cash_option]: canPlayForScore ? 0 : Math.floor((wanted * balance) / options.buy_in) || wanted };
}

/** @param {Player} me @param {Send} send @param {Game} game @param {string} [preset] */
async function playBot(me, send, game, preset) {
  const asked = { ...(await affordable(me, game, preset)), bots: 1, turn_seconds: BOT_TURN_SECONDS };
  const { match } = await send("/v1/matches", asked, { what: "your new match with a bot", token: me.token });
  startOnArrival(match.id);
  return goTo(tableAddress(match.id));
}

/** @param {Player} me @param {Row} options @param {Send} send */
export async function quickMatch({ token }, options, send) {
  const { match } = await send("/v1/quick-match", { ...options, seed: random() }, { what: "your quick match", token });
  return goTo(tableAddress(match.id));
}

/** @param {string} [value] */
const codeForm = (value) =>
  actForm([field("Sign-in link or code", "code", { value, required: true })], { "Sign in": ({ code }) => signIn(code) }, { quiet: true });

/** A button for each game and each preset. @param {Player} me @returns {Record<string, (values: Row, send: Send) => Promise<void>>} */
function botButtons(me) {
  /** @param {string} label @param {Game} game @param {string} [preset] */
  const button = (label, game, preset) => [label, (/** @type {Row} */ _, /** @type {Send} */ send) => playBot(me, send, game, preset)];
  return Object.fromEntries([
    ...games.map((game, n) => button(n ? `Play a bot: ${game.title}` : "Play a bot", game)),
    ...games.flatMap((game) => game.presets.map(({ name, title }) => button(`Play a bot: ${title.toLowerCase()}`, game, name))),
  ]);
}

/** @param {Player} me @param {string} [offered] Another player's code, which was in the address. */
export const waysToPlay = (me, offered) => [
  offered && [h("p", { class: "refusal" }, "The link that you opened is not that of the player who is signed in here."), codeForm(offered)],
  actForm([], {
    ...botButtons(me),
    "Play whoever comes": async (_, send) => quickMatch(me, await affordable(me, games[0]), send),
  }),
  muted(`These play for a little cash: ${games.map(suggestedCash).join(", ")}. If you are short, they play for what you have, or for score alone.`),
];

/** @param {Game} game */
function suggestedCash({ title, options, cash_option: cashOption }) {
  const { label, suggested } = options.find(({ name }) => name === cashOption);
  return `${label.toLowerCase()} ${cash(Number(suggested))} in ${title}`;
}

export const door = () => [
  registrationForm({ "Play a bot": (me, send) => playBot(me, send, games[0]), "Just sit down": null }),
  h("details", {}, h("summary", {}, "I have played before"), codeForm()),
];
