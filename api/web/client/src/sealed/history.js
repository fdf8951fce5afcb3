// Rebuilds a sealed match from its events, so that nothing is signed on the strength of the server's state alone.

import { sha256, utf8 } from "../bytes.js";
import { DiceChecker } from "../dice.js";
import { Damaged, falseTable } from "../errors.js";
import { PAGE_ROWS } from "../pagination.js";

/** @import { Event, Match, Schemas } from "../index.js" */

/**
 * @typedef {(path: string, query?: Record<string, unknown>) => Promise<any>} Read Sends a GET as the player.
 * @typedef {{type: string, amount: number, actor: string, signature?: string}} Wager A bet, or any other move with an amount.
 * @typedef {{player: string, seed: string, key?: string, chain?: string, wagers: Wager[]}} Sitter With this round's wagers.
 */

// Every other event that has a seat and an amount counts as a wager, whatever the server says its game's moves are.
const PAYMENTS = ["BetReturned", "CashedOut"];

/** @param {unknown} one @param {unknown} other */
const same = (one, other) => JSON.stringify(one ?? null) === JSON.stringify(other ?? null);

/** The SHA-256 of the first event's leaf in the log, which every seal signs. @param {Event} created */
export const digestOf = ({ stream, version, type, time, command, actor, data }) =>
  sha256(utf8(JSON.stringify({ stream, version, type, schema: 1, time, command, actor, data })));

export class History {
  /** @type {Sitter[]} */
  seats = [];
  #dice;
  #digest = "";
  /** @type {Schemas["MatchCreated"] | undefined} */
  #created;
  #round = 0;
  /** @type {number | null} */
  #first = null;
  #hasStarted = false;

  /** @param {string} match The match's id. @param {Schemas["Game"]} game */
  constructor(match, game) {
    this.game = game;
    this.#dice = new DiceChecker(match);
  }

  get version() {
    return this.#dice.version;
  }

  /** Reads the events up to this state's version, and checks that they agree with it. Make one call at a time. @param {Match} match @param {Read} read */
  async reach(match, read) {
    while (this.version < match.version) {
      const limit = Math.min(PAGE_ROWS, match.version - this.version);
      const { items } = await read(`/v1/matches/${match.id}/events`, { after: this.version, limit });
      if (!items.length) throw falseTable("it withholds some of the match's events.");
      for (const event of items) {
        await this.#dice.take(event).catch((error) => Promise.reject(error instanceof Damaged ? falseTable(`${error.fault}.`) : error));
        await this.#take(event);
      }
    }
    const wrong = Object.entries(this.#agreements(match)).filter(([, agrees]) => !agrees).map(([what]) => what);
    if (wrong.length) throw falseTable(`the table and its events differ in ${wrong.join(", ")}.`);
  }

  /** @param {Event} event */
  async #take(event) {
    const { type, data, actor } = event;
    const seat = "seat" in data && typeof data.seat === "number" ? this.seats[data.seat] : undefined;
    if (type === "MatchCreated") [this.#created, this.#digest] = [data, await digestOf(event)];
    else if (type === "PlayerSeated") this.seats.push({ player: data.player, seed: data.seed, wagers: [] });
    else if (type === "PlayerLeft" && !this.#hasStarted) this.seats.splice(data.seat, 1);
    else if (type === "MatchStarted") {
      this.#hasStarted = true;
      this.seats.forEach((it, n) => (it.seed = data.seeds[n]));
    } else if (type === "RoundStarted") {
      [this.#round, this.#first] = [data.round, data.banker];
      this.seats.forEach((it) => (it.wagers = []));
    } else if (!seat) return;
    else if (type === "SeatSealed") [seat.key, seat.chain] = [data.key, data.chain];
    else if (type === "BetSigned") Object.assign(seat.wagers.at(-1) ?? {}, { signature: data.signature });
    else if ("amount" in data && !PAYMENTS.includes(type)) seat.wagers.push({ type, amount: data.amount, actor });
  }

  /** @param {Match} match */
  #agreements(match) {
    /** @param {"player" | "chain"} part */
    const sameSeats = (part) => same(match.seats.map((it) => it[part]), this.seats.map((it) => it[part]));
    return {
      "the terms": match.digest === this.#digest && this.#hasTermsOf(match),
      "the commitment": match.commitment === this.#created?.commitment,
      "the round": match.version === this.version && match.round === this.#round && match.first === this.#first,
      "the players": sameSeats("player"),
      "the seals": sameSeats("chain"),
    };
  }

  /** MatchCreated leaves out each option that has its default value. @param {Match} match */
  #hasTermsOf(match) {
    if (!this.#created?.options.sealed || match.rules !== this.#created.rules) return false;
    const houseRules = this.game.options.filter((option) => [option, ...option.members].some((it) => it.house_rules.length));
    const expected = { ...Object.fromEntries(houseRules.map((it) => [it.name, it.default])), ...this.#created.options };
    const shown = new Map(Object.entries(match.options));
    return Object.entries(expected).every(([name, value]) => same(value, shown.get(name)));
  }
}
