// Derives every die of a match from its revealed seeds and links, without trusting the server.

import { idOf } from "./arguments.js";
import { bytesOf, is32Bytes, keyedBy, roundsBack, sha256 } from "./bytes.js";
import { Damaged, Unusable } from "./errors.js";

/** @import { Event, Match, Schemas } from "./index.js" */

/**
 * @typedef {object} DiceCheck
 * @property {number} checked The number of throws that follow from the revealed seeds.
 * @property {number} waiting The number of throws in the round in play, whose seed is not yet revealed.
 */

/**
 * Checks the dice in events that the caller has gathered. Throws Damaged at the first fault.
 * @param {Match | string} match @param {Iterable<Event>} events They must begin with the match's first.
 * @returns {Promise<DiceCheck>}
 */
export async function checkDice(match, events) {
  const [id, all] = [idOf(match), [...events]];
  if (all[0]?.stream !== id || all[0].version !== 1) {
    throw new Unusable("The events must begin with this match's first. A feed lacks that one, so read /v1/matches/{id}/events.");
  }
  return checkEvents(id, all);
}

/**
 * Checks the dice in what a server says are all of a match's events, so a missing one is a fault.
 * @param {string} match The match's id. @param {Iterable<Event>} events
 * @returns {Promise<DiceCheck>}
 */
export async function checkEvents(match, events) {
  const checker = new DiceChecker(match);
  for (const event of events) await checker.take(event);
  if (!checker.version) throw new Damaged(1, "the match has no events");
  return checker.result;
}

/** Takes a match's events one at a time, and checks each round when its seed is revealed. */
export class DiceChecker {
  version = 0;
  #match;
  #commitment = "";
  #isSealed = false;
  /** @type {string[] | undefined} */
  #seeds;
  /** Each seat's latest link in a sealed match, which is its chain until it reveals one. @type {{link: string, round: number}[]} */
  #links = [];
  #opening = { version: 0, round: 0, banker: 0 };
  /** @type {Schemas["DiceRolledEvent"][]} */
  #unchecked = [];
  #checked = 0;

  /** @param {string} match The match's id. */
  constructor(match) {
    this.#match = match;
  }

  /** @returns {DiceCheck} */
  get result() {
    return { checked: this.#checked, waiting: this.#unchecked.length };
  }

  /** @param {Event} event */
  async take(event) {
    const version = this.version + 1;
    if (!this.#isNext(event)) throw new Damaged(version, "the match's events are out of order");
    try {
      await this.#apply(event);
    } catch (error) {
      // A forged event may lack a field, or name a seat that does not exist.
      const isMalformed = error instanceof TypeError || error instanceof RangeError;
      throw isMalformed ? new Damaged(version, "the events cannot be read as a match") : error;
    }
    this.version = version;
  }

  /** @param {Event} event */
  #isNext(event) {
    if (event.stream !== this.#match || event.version !== this.version + 1) return false;
    if (event.type === "RoundStarted") return this.version > 0 && event.data.round === this.#opening.round + 1;
    if (event.type === "MatchStarted" && this.#seeds) return false;
    return (event.type === "MatchCreated") === (event.version === 1);
  }

  /** @param {Event} event */
  async #apply(event) {
    const { type, data, version } = event;
    if (type === "MatchCreated") [this.#commitment, this.#isSealed] = [data.commitment, Boolean(data.options.sealed)];
    else if (type === "SeatSealed" && !this.#seeds) this.#links[data.seat] = { link: data.chain, round: 0 };
    else if (type === "PlayerLeft" && !this.#seeds) this.#links.splice(data.seat, 1);
    else if (type === "MatchStarted") this.#seeds = data.seeds;
    else if (type === "RoundStarted") this.#opening = { version, round: data.round, banker: data.banker };
    else if (type === "DiceRolled") this.#unchecked.push(event);
    else if (type === "LinkRevealed") await this.#checkLink(data, version);
    else if (type === "RoundEnded") await this.#checkRound(data.server_seed, version);
    else if (type === "MatchCancelled" && data.server_seed) await this.#checkRound(data.server_seed, version);
    else if (type === "MatchFinished" && this.#unchecked.length) {
      throw new Damaged(this.#unchecked[0].version, "the match ended without revealing this throw's seed");
    }
  }

  /** @param {Schemas["LinkRevealed"]} revealed @param {number} version */
  async #checkLink({ seat, link }, version) {
    const { round } = this.#opening;
    const before = this.#links[seat];
    // The same bytes in upper case would hash to the same chain, but give other dice.
    const isOfChain = is32Bytes(link) && (await roundsBack(link, round - before.round)) === before.link;
    if (!isOfChain) throw new Damaged(version, "this link is not of the seat's chain");
    this.#links[seat] = { link, round };
  }

  /** @param {string} seed @param {number} version */
  async #checkRound(seed, version) {
    const { round, banker } = this.#opening;
    const seeds = this.#seeds ?? [];
    if ((await sha256(bytesOf(seed))) !== this.#commitment) {
      throw new Damaged(version, `the seed of round ${round} is not the one that the server committed to`);
    }
    this.#commitment = seed;
    const mac = await keyedBy(seed);
    if (round === 1) {
      const drawn = Number(BigInt(`0x${await mac(`${this.#match}|${seeds.join(",")}|banker`)}`) % BigInt(seeds.length));
      if (drawn !== banker) throw new Damaged(this.#opening.version, `the lot gives the first throw to seat ${drawn}`);
    }
    const shares = this.#isSealed ? this.#links.map((it) => (it.round === round ? it.link : "")) : seeds;
    for (const [number, roll] of this.#unchecked.entries()) {
      const due = await throwOf(mac, `${this.#match}|${shares.join(",")}|${round}|${number}`);
      if (due.join("-") !== roll.data.dice.join("-")) throw new Damaged(roll.version, `the seeds give ${due.join("-")}, not ${roll.data.dice.join("-")}`);
    }
    this.#checked += this.#unchecked.length;
    this.#unchecked = [];
  }
}

/** @param {(message: string) => Promise<string>} mac @param {string} prefix */
async function throwOf(mac, prefix) {
  for (let block = 0; ; block++) {
    const b = bytesOf(await mac(`${prefix}|${block}`)).find((byte) => byte < 216);
    if (b !== undefined) return [Math.floor(b / 36) + 1, (Math.floor(b / 6) % 6) + 1, (b % 6) + 1];
  }
}
