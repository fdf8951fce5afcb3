/** @import { Event, Schemas } from "./index.js" */
/**
 * @typedef {object} DiceCheck
 * @property {number} checked The number of throws that follow from the revealed seeds.
 * @property {number} waiting The number of throws in the round in play, whose seed is not yet revealed.
 */
/**
 * Checks the dice in a match's events, which begin with its first. Throws Damaged at the first fault.
 * @param {string} match The match's id. @param {Iterable<Event>} events
 * @returns {Promise<DiceCheck>}
 */
export function checkDice(match: string, events: Iterable<Event>): Promise<DiceCheck>;
/** Takes a match's events one at a time, and checks each round when its seed is revealed. */
export class DiceChecker {
    /** @param {string} match The match's id. */
    constructor(match: string);
    version: number;
    /** @returns {DiceCheck} */
    get result(): DiceCheck;
    /** @param {Event} event */
    take(event: Event): Promise<void>;
    #private;
}
export type DiceCheck = {
    /**
     * The number of throws that follow from the revealed seeds.
     */
    checked: number;
    /**
     * The number of throws in the round in play, whose seed is not yet revealed.
     */
    waiting: number;
};
import type { Event } from "./index.js";
