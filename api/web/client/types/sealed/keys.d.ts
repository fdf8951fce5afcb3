/** @param {string} secret @param {string} player */
export function keysOf(secret: string, player: string): Promise<{
    key: string;
    /** That of round 0 is the chain. @param {Match} match @param {string} seed @param {number} round */
    link({ id, options: { rounds }, digest }: Match, seed: string, round: number): Promise<string>;
    /** @param {string} said */
    sign: (said: string) => Promise<string>;
    /** @param {string} said @param {string} signature */
    hasSigned: (said: string, signature: string) => Promise<boolean>;
}>;
export function statement(match: string, round: number, action: string, terms: string): string;
import type { Match } from "../index.js";
