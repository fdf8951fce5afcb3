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
export function checkDice(match: Match | string, events: Iterable<Event>): Promise<DiceCheck>;
/**
 * Checks the dice in what a server says are all of a match's events, so a missing one is a fault.
 * @param {string} match The match's id. @param {Iterable<Event>} events
 * @returns {Promise<DiceCheck>}
 */
export function checkEvents(match: string, events: Iterable<Event>): Promise<DiceCheck>;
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
import type { Match } from "./index.js";
import type { Event } from "./index.js";
