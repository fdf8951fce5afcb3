export function digestOf({ stream, version, type, time, command, actor, data }: Event): Promise<string>;
export class History {
    /** @param {string} match The match's id. @param {Schemas["Game"]} game */
    constructor(match: string, game: Schemas["Game"]);
    /** @type {Sitter[]} */
    seats: Sitter[];
    game: {
        name: string;
        title: string;
        help: string;
        steps: string[];
        moves: import("../../api/openapi.js").components["schemas"]["GameMove"][];
        options: import("../../api/openapi.js").components["schemas"]["GameOption"][];
        presets: import("../../api/openapi.js").components["schemas"]["GamePreset"][];
        cash_option: string;
        has_bank: boolean;
        has_side_bets: boolean;
        plays_for_leavers_until: string;
        out_of_play: string;
        in_tiebreak: string;
        settlement_kind: string;
        settling_events: string[];
        tiebreak_events: string[];
    };
    get version(): number;
    /** Reads the events up to this state's version, and checks that they agree with it. Make one call at a time. @param {Match} match @param {Read} read */
    reach(match: Match, read: Read): Promise<void>;
    #private;
}
/**
 * Sends a GET as the player.
 */
export type Read = (path: string, query?: Record<string, unknown>) => Promise<any>;
/**
 * A bet, or any other move with an amount.
 */
export type Wager = {
    type: string;
    amount: number;
    actor: string;
    signature?: string;
};
/**
 * With this round's wagers.
 */
export type Sitter = {
    player: string;
    seed: string;
    key?: string;
    chain?: string;
    wagers: Wager[];
};
import type { Event } from "../index.js";
import type { Match } from "../index.js";
import type { Schemas } from "../index.js";
