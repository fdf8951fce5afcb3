// What the table remembers of the frames that it has shown.

import { noteDeparture } from "../lib/departures.js";
import { isMiss, isResult, isTiebreak } from "./events.js";

const MAX_BETS_KEPT = 20;

export class Story {
  /** The latest result or tie, which is the viewer's own if that round gave them one. @type {Frame | null} */
  result = null;
  /** What each seat has won or lost in the round, until the next one's first throw. @type {number[]} */
  gains = [];
  /** @type {Frame | null} */
  lastThrow = null;
  /** The latest throw or missed reveal, from which a result follows. @type {Frame | null} */
  cause = null;
  /** The latest round that the viewer forfeited. */
  forfeited = 0;
  /** The latest round in which the viewer's share of the dice did not come. */
  missed = 0;
  /** Why the match was cancelled, if it was. */
  cancellation = "";
  /** The viewer's side bets that have ended, oldest first. @type {Frame[]} */
  endedBets = [];
  /** The seats that are playing off a tie. @type {number[]} */
  tied = [];
  /** @type {import("../lib/departures.js").Departures} */
  departures = new Map();

  /** @type {Set<string>} */
  #openBets = new Set();
  /** @type {number[]} */
  #cash = [];
  #gainsRound = 0;

  /** @param {string | undefined} me */
  constructor(me) {
    this.me = me;
  }

  /** An earlier round's dice must not seem to have decided a forfeit. @template Throw @param {Throw} lastRoll */
  inTheBowl(lastRoll) {
    return isMiss(this.cause) ? null : lastRoll;
  }

  /** @param {Frame} frame @param {number | undefined} mySeat */
  add(frame, mySeat) {
    const { type, data, scene } = frame;
    if (type === "SideBetPlaced" && data.player === this.me) this.#openBets.add(data.bet);
    if (type === "SideBetSettled" && this.#openBets.delete(data.bet)) this.endedBets = [...this.endedBets, frame].slice(-MAX_BETS_KEPT);
    if (type === "MatchCancelled") this.cancellation = frame.says;
    noteDeparture(this.departures, frame);
    if (!scene) return;
    if (isTiebreak(frame)) [this.result, this.tied] = [frame, data.seats];
    if (isResult(frame) || type === "MatchCancelled") this.tied = [];
    if (type === "DiceRolled") this.lastThrow = this.cause = frame;
    if (isMiss(frame)) this.cause = frame;
    if (isMiss(frame) && data.seat === mySeat) this.missed = scene.round;
    if (type === "SeatForfeited" && data.seat === mySeat) this.forfeited = scene.round;
    if ((type === "DiceRolled" || isResult(frame)) && scene.round !== this.#gainsRound) [this.gains, this.#gainsRound] = [[], scene.round];
    const cash = scene.seats.map((seat) => seat.cash);
    if (isResult(frame)) {
      this.gains = cash.map((held, seat) => (this.gains[seat] ?? 0) + held - (this.#cash[seat] ?? held));
      const ownStands = mySeat !== undefined && this.result?.scene.round === scene.round && this.result.data.challenger === mySeat;
      if (!ownStands) this.result = frame;
    }
    this.#cash = cash;
  }
}
