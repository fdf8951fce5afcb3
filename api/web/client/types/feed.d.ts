/**
 * @param {(query: Position & {wait: number}) => Promise<FeedPage>} poll
 * @param {Position} position @param {AbortSignal} [signal]
 */
export function longPollPages(poll: (query: Position & {
    wait: number;
}) => Promise<FeedPage>, { after, log }: Position, signal?: AbortSignal): AsyncGenerator<{
    items: import("../api/openapi.js").components["schemas"]["FeedItem"][];
    matches: {
        [key: string]: import("../api/openapi.js").components["schemas"]["Match"];
    };
    after: number;
    log: string;
}, void, unknown>;
/**
 * @param {{url: string, token?: string, patience: number}} server
 * @param {Position} position @param {AbortSignal} [signal]
 */
export function socketPages({ url, token, patience }: {
    url: string;
    token?: string;
    patience: number;
}, { after, log }: Position, signal?: AbortSignal): AsyncGenerator<{
    items: import("../api/openapi.js").components["schemas"]["FeedItem"][];
    matches: {
        [key: string]: import("../api/openapi.js").components["schemas"]["Match"];
    };
    after: number;
    log: string;
}, void, unknown>;
/**
 * A place in a feed. `after` has a meaning only in the history that `log` names.
 */
export type Position = {
    after: number;
    log: string;
};
export type Message = {
    ready?: true;
    feed?: FeedPage;
} | Problem;
import type { FeedPage } from "./index.js";
import type { Problem } from "./index.js";
