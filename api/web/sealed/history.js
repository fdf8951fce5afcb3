// A sealed match as its events give it, so that nothing is signed on the word of a state alone.

import { sha256, utf8 } from "../lib/bytes.js";
import { gameCalled, houseRules } from "../lib/games.js";
import { read } from "../lib/http.js";
import { movedOn } from "../lib/refusals.js";
import { falseTable } from "./record.js";

/**
 * @typedef {{type: string, amount: number, actor: string, signature?: string}} Wager A bet, or any other move with an amount.
 * @typedef {{player: string, seed: string, key?: string, chain?: string, wagers: Wager[]}} Sitter With this round's wagers.
 */

// Every other event that has a seat and an amount counts as a wager, whatever the server says its game's moves are.
const PAYMENTS = ["BetReturned", "CashedOut"];

export class History {
  version = 0;
  digest = "";
  /** The data of MatchCreated. @type {Row} */
  created = {};
  /** @type {Sitter[]} */
  seats = [];
  round = 0;
  /** @type {number | null} */
  first = null;
  #hasStarted = false;

  /** Reads on as far as this state, which must then agree. One call at a time. @param {Match} match @param {Reading} reading */
  async reach(match, { token, query }) {
    if (match.version < this.version) throw movedOn();
    while (this.version < match.version) {
      const limit = Math.min(1000, match.version - this.version);
      const { items } = await read(`/v1/matches/${match.id}/events`, { token, query: { ...query, after: this.version, limit } });
      if (!items.length) throw falseTable("it withholds some of the match's events.");
      for (const event of items) await this.#take(event, match.id);
    }
    const wrong = Object.entries(this.#agreements(match)).filter(([, agrees]) => !agrees).map(([what]) => what);
    if (wrong.length) throw falseTable(`the table and its events differ in ${wrong.join(", ")}.`);
  }

  /** @param {LogEvent} event @param {string} match */
  async #take({ stream, version, type, time, command, actor, data }, match) {
    const isInOrder = stream === match && version === this.version + 1 && (type === "MatchCreated") === (version === 1);
    if (!isInOrder || (type === "RoundStarted" && data.round !== this.round + 1)) throw falseTable("the match's events are out of order.");
    const seat = this.seats[data.seat];
    if (type === "MatchCreated") {
      this.digest = await sha256(utf8(JSON.stringify({ stream, version, type, schema: 1, time, command, actor, data })));
      this.created = data;
    } else if (type === "PlayerSeated") this.seats.push({ player: data.player, seed: data.seed, wagers: [] });
    else if (type === "PlayerLeft" && !this.#hasStarted) this.seats.splice(data.seat, 1);
    else if (type === "SeatSealed") [seat.key, seat.chain] = [data.key, data.chain];
    else if (type === "MatchStarted") {
      this.#hasStarted = true;
      this.seats.forEach((it, n) => (it.seed = data.seeds[n]));
    } else if (type === "RoundStarted") {
      [this.round, this.first] = [data.round, data.banker];
      this.seats.forEach((it) => (it.wagers = []));
    } else if (seat && "amount" in data && !PAYMENTS.includes(type)) seat.wagers.push({ type, amount: data.amount, actor });
    else if (type === "BetSigned") seat.wagers.at(-1).signature = data.signature;
    this.version = version;
  }

  /** @param {Match} match */
  #agreements(match) {
    const { rules, options, commitment } = this.created;
    const game = gameCalled(match.rules);
    /** @param {unknown} one @param {unknown} other */
    const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
    /** @param {"player" | "chain"} part */
    const sameSeats = (part) => same(match.seats.map((it) => it[part]), this.seats.map((it) => it[part]));
    return {
      "the terms": match.digest === this.digest && match.rules === rules && options.sealed && Object.keys(options).every((name) => same(options[name], match.options[name])) && same(houseRules(game, options), houseRules(game, match.options)),
      "the commitment": match.commitment === commitment,
      "the round": match.version === this.version && match.round === this.round && match.first === this.first,
      "the players": sameSeats("player"),
      "the seals": sameSeats("chain"),
    };
  }
}
