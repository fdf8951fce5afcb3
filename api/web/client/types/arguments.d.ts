/** @import { Match } from "./index.js" */
/** @param {unknown} text @param {string} what */
export function requirePlain(text: unknown, what: string): string;
/** @param {Match} match */
export function requireMatch(match: Match): {
    id: string;
    rules: string;
    revision: number;
    status: string;
    version: number;
    options: import("../api/openapi.js").components["schemas"]["Options"];
    created: string;
    ended: string | null;
    commitment: string;
    rematch_of: string | null;
    round: number;
    first: number | null;
    banker: number | null;
    point: number | null;
    bank: number;
    pot: number;
    out: number[];
    forfeited?: number[];
    last_roll: import("../api/openapi.js").components["schemas"]["Throw"] | null;
    side_bets: import("../api/openapi.js").components["schemas"]["OpenSideBet"][];
    turn: import("../api/openapi.js").components["schemas"]["Turn"] | null;
    seats: import("../api/openapi.js").components["schemas"]["Seat"][];
    winners: number[];
    free_seats: number;
    awaited: string[];
    digest?: string;
};
/** @param {object} unknown The options that are left once the known ones have been taken. */
export function refuseUnknown(unknown: object): void;
export function idOf(thing: {
    id: string;
} | string): string;
import type { Match } from "./index.js";
