// The client of one caller: a player, a club, a club's member, staff or an anonymous reader.

import { idOf, refuseUnknown, requireMatch, requirePlain } from "./arguments.js";
import { random } from "./bytes.js";
import { checkEvents } from "./dice.js";
import { Damaged, Refused, Unusable, falseTable } from "./errors.js";
import { longPollPages, socketPages } from "./feed.js";
import { PAGE_ROWS, pagesOf } from "./pagination.js";
import { digestOf } from "./sealed/history.js";
import { Signer, mayJoinUnseen } from "./sealed/signer.js";
import { defaults } from "./sealed/vault.js";
import { Transport } from "./transport.js";

/** @import { GetArguments, GetFields, GetPath, GetResponse, ListItem, ListPath, PostArguments, PostPath, PostResponse } from "../api/routes.js" */
/** @import { DiceCheck, FeedPage, Match, Schemas, Tournament, Vault } from "./index.js" */

/**
 * @typedef {object} ClientOptions
 * @property {string} [token]
 * @property {number} [patience] How many seconds a request keeps retrying. The default is 90.
 * @property {Vault} [vault] Where the secrets for sealed matches are stored.
 */

/**
 * @typedef {object} FeedOptions
 * @property {number} [after] The `after` of an earlier page, or -1 for the beginning. By default the feed starts now.
 * @property {string} [log] The `log` of that page.
 * @property {boolean} [socket] Whether to use the WebSocket instead of long polling.
 * @property {AbortSignal} [signal] Stops the feed, which then throws the signal's reason.
 */

/** Every command has an idempotency key, and is retried until the server responds. */
export class Client {
  #transport;
  #vault;
  #signer;
  /** @type {import("./sealed/history.js").Read} */
  #read = (path, query) => this.#transport.get(path, query);

  /** @param {string} url @param {ClientOptions} options */
  constructor(url, options = {}) {
    if (typeof options !== "object") throw new Unusable("Pass the token as an option: new Client(url, { token }).");
    const { token, patience = 90, vault = defaults.newVault(), ...unknown } = options;
    refuseUnknown(unknown);
    if (typeof vault?.record !== "function") throw new Unusable("`vault` must be an object, such as new FileVault(folder).");
    this.#transport = new Transport({ url, token, patience });
    this.#vault = vault;
    this.#signer = new Signer(vault);
  }

  get token() {
    return this.#transport.token;
  }

  /** The id of the player or the club. It is empty if the client has no token. */
  get id() {
    return this.#transport.member ?? this.token?.split(".")[0] ?? "";
  }

  /**
   * Registers a player, and returns a client that has their `token`. A club's client registers a member.
   * @param {string} name @param {string} [code] The server's join code, if it has one.
   * @returns {Promise<Client>}
   */
  async register(name, code) {
    return this.#as((await this.post("/v1/players", { name, code })).token);
  }

  /**
   * Exchanges an identity provider's ID token, and returns a client with a new session.
   * @param {string} idToken @param {Omit<Schemas["SignIn"], "id_token">} options A new player needs a `name`.
   * @returns {Promise<Client>}
   */
  async signIn(idToken, options = {}) {
    return this.#as((await this.post("/v1/sessions", { ...options, id_token: idToken })).token);
  }

  /** Returns a club's client that acts and reads as one of the club's members. @param {string} id @returns {Client} */
  member(id) {
    return this.#as(this.token, idOf(id));
  }

  /** @returns {Promise<Schemas["Wallet"]>} */
  me() {
    return this.get("/v1/me");
  }

  /**
   * Sends cash to another player, and returns the id of the ledger's row.
   * @param {string} to @param {number} amount
   * @param {{memo?: string, key?: string}} options To repeat a payment that threw Unreachable, pass that error's `key`.
   * @returns {Promise<string>}
   */
  async pay(to, amount, options = {}) {
    if (typeof options !== "object") throw new Unusable("Pass the memo as an option: pay(to, amount, { memo }).");
    const { key, ...rest } = options;
    return (await this.post("/v1/transfers", { ...rest, to, amount }, { key })).id;
  }

  /**
   * @param {NonNullable<Schemas["NewMatch"]["rules"]>} rules @param {Omit<Schemas["NewMatch"], "rules">} options
   * @returns {Promise<Match>}
   */
  async create(rules, options = {}) {
    const { match } = await this.post("/v1/matches", { ...options, rules, seed: options.seed ?? random() });
    if (options.sealed && !match.options.sealed) throw falseTable(`the match ${match.id} that it opened is not sealed.`);
    return match;
  }

  /**
   * Seats you with anyone who asks for the same options.
   * @param {NonNullable<Schemas["QuickMatch"]["rules"]>} rules @param {Omit<Schemas["QuickMatch"], "rules">} options
   * @returns {Promise<Match>}
   */
  async quickMatch(rules, options = {}) {
    return (await this.post("/v1/quick-match", { ...options, rules, seed: options.seed ?? random() })).match;
  }

  /** @param {Match | string} match @param {string | null} [invite] @returns {Promise<Match>} */
  async join(match, invite) {
    invite ??= undefined;
    const seen = await this.#stateOf(match, invite);
    const fields = await this.#signer.forSitting(seen, this.id, this.#read, invite);
    return (await this.post("/v1/matches/{id}/join", { id: idOf(match), ...fields, invite })).match;
  }

  /** If `match` is an outdated state, the refusal is `stale_version`. @param {Match | string} match @returns {Promise<Match>} */
  async start(match) {
    const seen = await this.#stateOf(match);
    const fields = await this.#signer.forSitting(seen, this.id, this.#read);
    return (await this.post("/v1/matches/{id}/start", { id: idOf(match), ...fields }, { ifMatch: seen.version })).match;
  }

  /**
   * Takes the turn that `match` shows: a roll until a result, a bet, `ready` or a reveal. The move
   * is never made in a later round.
   * @param {Match} match @param {number | null} [amount] The amount of a bet. The default is the minimum.
   * @returns {Promise<Match>}
   */
  async move(match, amount) {
    if (typeof match !== "object") throw new Unusable("`move` takes the match's state, which shows the turn, and not its id.");
    requireMatch(match);
    const action = requirePlain(match.turn?.action ?? "roll", "a move");
    const bet = amount ?? match.turn?.min;
    const fields = { roll: { until: "result" }, ready: {}, reveal: {} }[action] ?? { amount: bet };
    const proof = await this.#signer.forMove(match, this.id, this.#read, bet);
    // A game that an operator has added has moves that the generated types do not know.
    return (await this.#transport.post(`/v1/matches/{id}/${action}`, { id: match.id, round: match.round || undefined, ...fields, ...proof })).match;
  }

  /** @param {Match | string} match @returns {Promise<Match>} */
  async leave(match) {
    return (await this.post("/v1/matches/{id}/leave", { id: idOf(match) })).match;
  }

  /**
   * Joins the rematch of an ended match, or opens it. A rematch that you open with `auto_start`
   * starts by itself once its guests have answered.
   * @param {Match | string} match @param {{auto_start?: boolean}} [options] @returns {Promise<Match>}
   */
  async rematch(match, options = {}) {
    try {
      return (await this.post("/v1/matches/{id}/rematch", { id: idOf(match), seed: random() }, { query: options })).match;
    } catch (error) {
      if (!(error instanceof Refused && error.code === "bad_signature" && error.problem.match)) throw error;
      // The rematch is already open, and it is sealed.
      const opened = await this.match(error.problem.match);
      if (!mayJoinUnseen(opened, await this.#stateOf(match))) throw falseTable(`the rematch ${opened.id} does not have the same options as this match.`);
      return this.join(opened);
    }
  }

  /** @param {Match | string} match @param {string | null} [invite] @returns {Promise<Match>} */
  async match(match, invite) {
    return this.get("/v1/matches/{id}", { id: idOf(match), invite: invite ?? undefined });
  }

  /** Yields the filtered matches, newest first. @param {GetFields<"/v1/matches">} filters @returns {AsyncGenerator<Match, void, void>} */
  matches(filters = {}) {
    return this.items("/v1/matches", filters);
  }

  /** Creates a tournament, and enters you. @param {string} title @param {Omit<Schemas["NewTournament"], "title">} options @returns {Promise<Tournament>} */
  host(title, options = {}) {
    return this.post("/v1/tournaments", { ...options, title });
  }

  /** @param {Tournament | string} tournament @returns {Promise<Tournament>} */
  async enter(tournament) {
    return this.post("/v1/tournaments/{id}/join", { id: idOf(tournament), seed: random() });
  }

  /** Starts the tournament. Only its host may do this. @param {Tournament | string} tournament @returns {Promise<Tournament>} */
  async draw(tournament) {
    return this.post("/v1/tournaments/{id}/start", { id: idOf(tournament), seed: random() });
  }

  /**
   * Fixes the feed's starting position, and returns its endless pages. Each event comes once and in
   * order. If the server has been restored from a backup, the refusal is `history_changed`.
   * @param {FeedOptions} options @returns {Promise<AsyncGenerator<FeedPage, void, void>>}
   */
  async feed({ after, log, socket = false, signal, ...unknown } = {}) {
    refuseUnknown(unknown);
    if (socket && this.#transport.member) throw new Unusable("A club's socket carries the feed of all its members. To follow one member, use long polling.");
    if (socket && !globalThis.WebSocket) throw new Unusable("This runtime has no WebSocket. Leave out `socket`, or use Node 22 or later.");
    // This request also refuses a caller who has no feed, to whom a socket would send only heartbeats.
    const now = await this.get("/v1/me/feed", { log }, { signal });
    const position = { after: after ?? now.after, log: now.log };
    if (socket) return socketPages(this.#transport, position, signal);
    return longPollPages((query) => this.get("/v1/me/feed", query, { signal }), position, signal);
  }

  /**
   * Derives every throw from the match's revealed seeds, and throws Damaged if one differs.
   * @param {Match | string} match If this is a state that you saw, the events must agree with its commitment.
   * @param {string | null} [invite] @returns {Promise<DiceCheck>}
   */
  async checkDice(match, invite) {
    const [id, seen] = [idOf(match), await this.#stateOf(match, invite)];
    const events = [];
    for await (const event of this.items("/v1/matches/{id}/events", { id, invite: invite ?? undefined, limit: PAGE_ROWS })) events.push(event);
    const result = await checkEvents(id, events);
    const [created] = events;
    if (events.length < seen.version) throw new Damaged(events.length + 1, "the server withholds this event");
    if (created.type !== "MatchCreated" || created.data.commitment !== seen.commitment) throw new Damaged(1, "the commitment is not the one that you saw");
    if (seen.ended && result.waiting) throw new Damaged(events.length, "the match ended without revealing its last seed");
    const signed = this.id && (await this.#vault.digestOf(this.id, id));
    if (signed && signed !== (await digestOf(created))) throw new Damaged(1, "this event differs from the one that you signed");
    return result;
  }

  /**
   * Reads any route. Returns the parsed response, or its text if it is not JSON.
   * @template {GetPath} P @param {P} path @param {GetArguments<P>} rest
   * @returns {Promise<GetResponse<P>>}
   */
  get(path, ...rest) {
    return this.#transport.get(path, rest[0], rest[1]);
  }

  /**
   * Yields every row of a list, across its pages.
   * @template {ListPath} P @param {P} path @param {GetArguments<P>} rest
   * @returns {AsyncGenerator<ListItem<P>, void, void>}
   */
  async *items(path, ...rest) {
    const [fields, options] = rest;
    for await (const page of pagesOf((cursor) => this.#transport.get(path, { ...fields, ...(cursor && { cursor }) }, options))) yield* page.items;
  }

  /**
   * Sends any command.
   * @template {PostPath} P @param {P} path @param {PostArguments<P>} rest
   * @returns {Promise<PostResponse<P>>}
   */
  post(path, ...rest) {
    return this.#transport.post(path, rest[0], rest[1]);
  }

  /** @param {string | undefined} token @param {string} [member] */
  #as(token, member) {
    const { url, patience } = this.#transport;
    const other = new Client(url, { vault: this.#vault });
    other.#transport = new Transport({ url, token, member, patience });
    other.#signer = this.#signer;
    return other;
  }

  /** @param {Match | string} match @param {string | null} [invite] */
  async #stateOf(match, invite) {
    return typeof match === "string" ? this.match(match, invite) : requireMatch(match);
  }
}

/** Returns the seat whose turn it is, if there is one. @param {Match} match @returns {Schemas["Seat"] | undefined} */
export const moverOf = (match) => (match.turn ? match.seats[match.turn.seat] : undefined);
