/** @param {string} secret @param {string} player */
export function keysOf(secret: string, player: string): Promise<{
    key: string;
    /** Returns the round's link. The link of round 0 is the chain that a seal publishes. @param {Match} match @param {string} seed @param {number} round */
    link({ id, options: { rounds }, digest }: Match, seed: string, round: number): Promise<string>;
    /** @param {string} said */
    sign: (said: string) => Promise<string>;
    /** @param {string} said @param {string} signature */
    hasSigned: (said: string, signature: string) => Promise<boolean>;
}>;
export function statement(match: string, round: number, action: string, terms: string): string;
import type { Match } from "../index.js";
