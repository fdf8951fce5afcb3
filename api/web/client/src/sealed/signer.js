// What a player's commands at a sealed table must carry, and when it must be withheld.
//
// A command that the rules would refuse is left unsigned. The server then explains the refusal, and
// the player is not bound to its terms.

import { is32Bytes, random } from "../bytes.js";
import { NotSigned, Refused, Unusable, falseTable } from "../errors.js";
import { History } from "./history.js";
import { keysOf, statement } from "./keys.js";
import { checkThatItFollows } from "./record.js";

/** @import { Match, Schemas } from "../index.js" */
/** @import { Read, Wager } from "./history.js" */
/** @import { Vault } from "./vault.js" */

/** @typedef {Awaited<ReturnType<typeof keysOf>>} Keys */

// The clock places no bet for an absent player, and puts at most this into any other move, such as a bank.
const CLOCKS_MOST = 1;
const MAX_CACHED_HISTORIES = 1000;

const outdated = () => new Refused({ status: 412, title: "Precondition Failed", code: "stale_version", detail: "The match has changed since you read it, so nothing was signed." });

/** @param {Match} match @param {number} seat */
const otherChains = (match, seat) => match.seats.filter((it) => it.seat !== seat).map((it) => it.chain).join();

export class Signer {
  #vault;
  /** This is an LRU cache by player and match, with the oldest entry first. @type {Map<string, History>} */
  #histories = new Map();
  /** @type {Schemas["Game"][] | undefined} */
  #games;

  /** @param {Vault} vault */
  constructor(vault) {
    this.#vault = vault;
  }

  /**
   * Returns the fields of a join or a start: a new seed and, at a sealed table, its seal.
   * @param {Match} match @param {string} player @param {Read} read @param {string} [invite]
   * @returns {Promise<Schemas["Seed"]>}
   */
  async forSitting(match, player, read, invite) {
    const seed = random();
    if (!match.options.sealed) return { seed };
    const history = await this.#newHistory(match, read);
    await history.reach(match, (path, query) => read(path, { ...query, invite }));
    // A start that is signed for an outdated state would record the wrong chains for the other seats.
    const now = await read(`/v1/matches/${match.id}`, { invite });
    const isSeated = match.seats.some((seat) => seat.player === player);
    if (now.status !== "open" || (isSeated && now.version !== match.version)) return { seed };

    const keys = await keysFrom(await this.#vault.keepSecret(player, random() + random()), player);
    const chain = await keys.link(match, seed, 0);
    const isHost = match.seats[0]?.player === player;
    await this.#record(player, match, { chains: isHost ? otherChains(match, 0) : null, round: 0, action: "sit", terms: seed });
    const terms = [player, seed, match.options.buy_in, chain, match.digest].join("|");
    return { seed, seal: { key: keys.key, chain, signature: await keys.sign(statement(match.id, 0, "sit", terms)) } };
  }

  /**
   * Returns what the move that is due must carry, beside a bet's amount.
   * @param {Match} match @param {string} player @param {Read} read @param {number | null} [amount]
   * @returns {Promise<{signature?: string, link?: string}>}
   */
  async forMove(match, player, read, amount) {
    const { turn } = match;
    if (!match.options.sealed || !turn || turn.action === "roll" || match.seats[turn.seat].player !== player) return {};
    const isBet = turn.action !== "ready" && turn.action !== "reveal";
    const isAllowed = Number.isInteger(amount) && (turn.min ?? 0) <= Number(amount) && Number(amount) <= (turn.max ?? 0);
    if (isBet && !isAllowed) return {};

    // A history leaves the cache while it is in use, so that no two calls share it and a false one is dropped.
    const cacheKey = `${player}|${match.id}`;
    const cached = this.#histories.get(cacheKey);
    if (cached && cached.version > match.version) throw outdated();
    this.#histories.delete(cacheKey);
    try {
      const history = cached ?? (await this.#newHistory(match, read));
      await history.reach(match, read);
      const fields = await this.#signMove(match, turn, history, amount);
      this.#histories.set(cacheKey, history);
      const [oldest] = this.#histories.keys();
      if (this.#histories.size > MAX_CACHED_HISTORIES) this.#histories.delete(oldest);
      return fields;
    } catch (error) {
      // A program that lags behind another of the same player's must not blame the server.
      const isBehind = error instanceof NotSigned && error.code !== "no_secret" && (await read(`/v1/matches/${match.id}`)).version > match.version;
      throw isBehind ? outdated() : error;
    }
  }

  /** Throws NotSigned unless the vault has the secret of this public key. @param {string} player @param {string | null | undefined} key */
  async keysOfSeat(player, key) {
    const secret = await this.#vault.secretOf(player);
    const keys = secret ? await keysFrom(secret, player) : undefined;
    if (keys && keys.key === key) return keys;
    throw new NotSigned("no_secret", `Nothing was signed: your seat was sealed with the key ${key}, whose secret is not in this vault. Play with the vault that you joined with.`);
  }

  /** @param {Match} match @param {Schemas["Turn"]} turn @param {History} history @param {number | null} [amount] */
  async #signMove(match, { seat, action }, history, amount) {
    const { round } = match;
    const { player, key, seed, chain } = history.seats[seat];
    const keys = await this.keysOfSeat(player, key);
    if (chain !== (await keys.link(match, seed, 0))) throw falseTable("your seat's seal is not the one that you made for this match.");
    // A device that could not reveal has failed by now, and a failed ready check costs nothing.
    if (action === "ready") return {};
    const isReveal = action === "reveal";
    if (isReveal) await checkOwnBet(match, seat, history, keys);
    const terms = isReveal ? [match.first, match.bank, match.seats.map((it) => it.chain), match.seats.map((it) => it.bet)].join("|") : String(amount);
    await this.#record(player, match, { chains: otherChains(match, seat), round, action, terms });
    return { signature: await keys.sign(statement(match.id, round, action, terms)), ...(isReveal && { link: await keys.link(match, seed, round) }) };
  }

  /** @param {string} player @param {Match} match @param {Omit<import("./record.js").Signed, "digest">} signed */
  #record(player, { id, digest = "" }, signed) {
    return this.#vault.record(player, id, { digest, ...signed }, checkThatItFollows);
  }

  /** The game gives the names of its moves, which are signed, and the defaults of its house rules. @param {Match} match @param {Read} read */
  async #newHistory({ id, rules }, read) {
    const find = () => this.#games?.find((game) => game.name === rules);
    if (!find()) this.#games = (await read("/v1/games")).items;
    const game = find();
    if (!game) throw falseTable("it does not list the match's game.");
    return new History(id, game);
  }
}

/** @param {string} secret @param {string} player */
function keysFrom(secret, player) {
  if (!is32Bytes(secret)) throw new Unusable("The vault returned a secret that is not 64 lower-case hex digits.");
  return keysOf(secret, player);
}

/**
 * The bet must be one that the player signed, the table's stake, or the minimum that the clock places.
 * @param {Match} match @param {number} seat @param {History} history @param {Keys} keys
 */
async function checkOwnBet({ id, round, options, seats }, seat, history, keys) {
  /** @param {Wager} wager */
  function isOwn({ type, amount, actor, signature }) {
    const action = history.game.moves.find((move) => move.event === type)?.name ?? "";
    if (signature) return keys.hasSigned(statement(id, round, action, String(amount)), signature);
    if (type !== "BetPlaced") return actor === "clock" && amount <= CLOCKS_MOST;
    return options.stake == null ? actor === "clock" && amount === 0 : amount === options.stake;
  }
  const { wagers } = history.seats[seat];
  const isRepeated = new Set(wagers.map(({ type }) => type)).size < wagers.length;
  const bet = wagers.find(({ type }) => type === "BetPlaced")?.amount ?? 0;
  const areOwn = (await Promise.all(wagers.map(isOwn))).every(Boolean);
  if (isRepeated || bet !== seats[seat].bet || !areOwn) throw falseTable("your bet is not one that you placed.");
}

/** A player joins a sealed rematch without seeing it only if its buy-in is no more than they agreed to. @param {Match} rematch @param {Match} ended */
export const mayJoinUnseen = (rematch, ended) => Boolean(rematch.options.sealed) && rematch.options.buy_in <= ended.options.buy_in;
