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
    /** @param {string} url @param {ClientOptions} options */
    constructor(url: string, options?: ClientOptions);
    get token(): string | undefined;
    /** The id of the player or the club. It is empty if the client has no token. */
    get id(): string;
    /**
     * Registers a player, and returns a client that has their `token`. A club's client registers a member.
     * @param {string} name @param {string} [code] The server's join code, if it has one.
     * @returns {Promise<Client>}
     */
    register(name: string, code?: string): Promise<Client>;
    /**
     * Exchanges an identity provider's ID token, and returns a client with a new session.
     * @param {string} idToken @param {Omit<Schemas["SignIn"], "id_token">} options A new player needs a `name`.
     * @returns {Promise<Client>}
     */
    signIn(idToken: string, options?: Omit<Schemas["SignIn"], "id_token">): Promise<Client>;
    /** Returns a club's client that acts and reads as one of the club's members. @param {string} id @returns {Client} */
    member(id: string): Client;
    /** @returns {Promise<Schemas["Wallet"]>} */
    me(): Promise<Schemas["Wallet"]>;
    /**
     * Sends cash to another player, and returns the id of the ledger's row.
     * @param {string} to @param {number} amount
     * @param {{memo?: string, key?: string}} options To repeat a payment that threw Unreachable, pass that error's `key`.
     * @returns {Promise<string>}
     */
    pay(to: string, amount: number, options?: {
        memo?: string;
        key?: string;
    }): Promise<string>;
    /**
     * @param {NonNullable<Schemas["NewMatch"]["rules"]>} rules @param {Omit<Schemas["NewMatch"], "rules">} options
     * @returns {Promise<Match>}
     */
    create(rules: NonNullable<Schemas["NewMatch"]["rules"]>, options?: Omit<Schemas["NewMatch"], "rules">): Promise<Match>;
    /**
     * Seats you with anyone who asks for the same options.
     * @param {NonNullable<Schemas["QuickMatch"]["rules"]>} rules @param {Omit<Schemas["QuickMatch"], "rules">} options
     * @returns {Promise<Match>}
     */
    quickMatch(rules: NonNullable<Schemas["QuickMatch"]["rules"]>, options?: Omit<Schemas["QuickMatch"], "rules">): Promise<Match>;
    /** @param {Match | string} match @param {string | null} [invite] @returns {Promise<Match>} */
    join(match: Match | string, invite?: string | null): Promise<Match>;
    /** If `match` is an outdated state, the refusal is `stale_version`. @param {Match | string} match @returns {Promise<Match>} */
    start(match: Match | string): Promise<Match>;
    /**
     * Takes the turn that `match` shows: a roll until a result, a bet, `ready` or a reveal. The move
     * is never made in a later round.
     * @param {Match} match @param {number | null} [amount] The amount of a bet. The default is the minimum.
     * @returns {Promise<Match>}
     */
    move(match: Match, amount?: number | null): Promise<Match>;
    /** @param {Match | string} match @returns {Promise<Match>} */
    leave(match: Match | string): Promise<Match>;
    /**
     * Joins the rematch of an ended match, or opens it. A rematch that you open with `auto_start`
     * starts by itself once its guests have answered.
     * @param {Match | string} match @param {{auto_start?: boolean}} [options] @returns {Promise<Match>}
     */
    rematch(match: Match | string, options?: {
        auto_start?: boolean;
    }): Promise<Match>;
    /** @param {Match | string} match @param {string | null} [invite] @returns {Promise<Match>} */
    match(match: Match | string, invite?: string | null): Promise<Match>;
    /** Yields the filtered matches, newest first. @param {GetFields<"/v1/matches">} filters @returns {AsyncGenerator<Match, void, void>} */
    matches(filters?: GetFields<"/v1/matches">): AsyncGenerator<Match, void, void>;
    /** Creates a tournament, and enters you. @param {string} title @param {Omit<Schemas["NewTournament"], "title">} options @returns {Promise<Tournament>} */
    host(title: string, options?: Omit<Schemas["NewTournament"], "title">): Promise<Tournament>;
    /** @param {Tournament | string} tournament @returns {Promise<Tournament>} */
    enter(tournament: Tournament | string): Promise<Tournament>;
    /** Starts the tournament. Only its host may do this. @param {Tournament | string} tournament @returns {Promise<Tournament>} */
    draw(tournament: Tournament | string): Promise<Tournament>;
    /**
     * Fixes the feed's starting position, and returns its endless pages. Each event comes once and in
     * order. If the server has been restored from a backup, the refusal is `history_changed`.
     * @param {FeedOptions} options @returns {Promise<AsyncGenerator<FeedPage, void, void>>}
     */
    feed({ after, log, socket, signal, ...unknown }?: FeedOptions): Promise<AsyncGenerator<FeedPage, void, void>>;
    /**
     * Derives every throw from the match's revealed seeds, and throws Damaged if one differs.
     * @param {Match | string} match If this is a state that you saw, the events must agree with its commitment.
     * @param {string | null} [invite] @returns {Promise<DiceCheck>}
     */
    checkDice(match: Match | string, invite?: string | null): Promise<DiceCheck>;
    /**
     * Reads any route. Returns the parsed response, or its text if it is not JSON.
     * @template {GetPath} P @param {P} path @param {GetArguments<P>} rest
     * @returns {Promise<GetResponse<P>>}
     */
    get<P extends GetPath>(path: P, ...rest: GetArguments<P>): Promise<GetResponse<P>>;
    /**
     * Yields every row of a list, across its pages.
     * @template {ListPath} P @param {P} path @param {GetArguments<P>} rest
     * @returns {AsyncGenerator<ListItem<P>, void, void>}
     */
    items<P extends ListPath>(path: P, ...rest: GetArguments<P>): AsyncGenerator<ListItem<P>, void, void>;
    /**
     * Sends any command.
     * @template {PostPath} P @param {P} path @param {PostArguments<P>} rest
     * @returns {Promise<PostResponse<P>>}
     */
    post<P extends PostPath>(path: P, ...rest: PostArguments<P>): Promise<PostResponse<P>>;
    #private;
}
export function moverOf(match: Match): Schemas["Seat"] | undefined;
export type ClientOptions = {
    token?: string | undefined;
    /**
     * How many seconds a request keeps retrying. The default is 90.
     */
    patience?: number | undefined;
    /**
     * Where the secrets for sealed matches are stored.
     */
    vault?: import("./sealed/vault.js").Vault | undefined;
};
export type FeedOptions = {
    /**
     * The `after` of an earlier page, or -1 for the beginning. By default the feed starts now.
     */
    after?: number | undefined;
    /**
     * The `log` of that page.
     */
    log?: string | undefined;
    /**
     * Whether to use the WebSocket instead of long polling.
     */
    socket?: boolean | undefined;
    /**
     * Stops the feed, which then throws the signal's reason.
     */
    signal?: AbortSignal | undefined;
};
import type { Schemas } from "./index.js";
import type { Match } from "./index.js";
import type { GetFields } from "../api/routes.js";
import type { Tournament } from "./index.js";
import type { FeedPage } from "./index.js";
import type { DiceCheck } from "./index.js";
import type { GetPath } from "../api/routes.js";
import type { GetArguments } from "../api/routes.js";
import type { GetResponse } from "../api/routes.js";
import type { ListPath } from "../api/routes.js";
import type { ListItem } from "../api/routes.js";
import type { PostPath } from "../api/routes.js";
import type { PostArguments } from "../api/routes.js";
import type { PostResponse } from "../api/routes.js";
