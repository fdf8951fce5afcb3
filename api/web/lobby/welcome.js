// The top of the lobby: the quick ways to a table, and the door for somebody who is signed out.

import { signIn } from "../account/link-sign-in.js";
import { actForm } from "../lib/act-form.js";
import { goTo, tableAddress } from "../lib/address.js";
import { h, muted } from "../lib/dom.js";
import { registrationForm } from "../lib/door.js";
import { field } from "../lib/fields.js";
import { random, read } from "../lib/http.js";
import { startOnArrival } from "../lib/seats.js";

/** @typedef {import("../lib/act-form.js").Send} Send */

const STAKE = 10;
const BUY_IN = 500;
const TURN_SECONDS = 60;
const BOT_TURN_SECONDS = 300;

/** Read at the press, since the wallet may just have changed. One that has run dry plays for score. @param {Player} me */
async function affordable({ token }) {
  const { balance } = await read("/v1/me", { token });
  return { stake: balance >= 10 * STAKE ? STAKE : 0, buy_in: Math.min(BUY_IN, balance || BUY_IN) };
}

/** @param {Player} me @param {string} rules @param {Send} send */
async function playBot(me, rules, send) {
  const { stake, buy_in } = await affordable(me);
  const asked = { rules, bots: 1, turn_seconds: BOT_TURN_SECONDS, ...(rules === "street" ? { buy_in, rounds: 10 } : { stake }) };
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

/** @param {Player} me @param {string} [offered] Another player's code, which was in the address. */
export const waysToPlay = (me, offered) => [
  offered && [h("p", { class: "refusal" }, "The link that you opened is not that of the player who is signed in here."), codeForm(offered)],
  actForm([], {
    "Play a bot": (_, send) => playBot(me, "ny", send),
    "Play a bot, street rules": (_, send) => playBot(me, "street", send),
    "Play a bot, for the pot": (_, send) => playBot(me, "pot", send),
    "Play whoever comes": async (_, send) => quickMatch(me, { rules: "ny", stake: (await affordable(me)).stake, turn_seconds: TURN_SECONDS }, send),
  }),
  muted(`These play for ${STAKE} CC a round, or for score alone if you are short. To the street you bring ${BUY_IN} CC, or what you have. A turn has ${TURN_SECONDS} seconds, or ${BOT_TURN_SECONDS} against a bot.`),
];

export const door = () => [
  registrationForm({ "Play a bot": (me, send) => playBot(me, "ny", send), "Just sit down": null }),
  h("details", {}, h("summary", {}, "I have played before"), codeForm()),
];
