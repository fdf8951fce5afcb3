// What has happened to the viewer's seat since their last move, and whether they missed any of it.

import { seatOf } from "../lib/seats.js";
import { seenVersions, storeSeenVersion } from "../lib/seen-versions.js";
import { isMiss, isMove, isResult, isTiebreak } from "./events.js";

export class Absence {
  /** The frames that concern the viewer's seat, each with the cash that it won or lost. @type {{frame: Frame, gain: number}[]} */
  entries = [];
  /** The rounds in which the clock played the viewer's seat. @type {Set<number>} */
  clockRounds = new Set();
  /** Whether the viewer missed a turn, or a result. */
  hasMissed = false;
  /** The viewer's latest move. @type {Frame | null} */
  lastMove = null;

  /** The frames of the command that is arriving. @type {Frame[]} */
  #command = [];
  #hasLeft = false;
  /** @type {number | undefined} */
  #cash;
  #seenBefore;

  /** @param {string} match @param {Player | null} me */
  constructor(match, me) {
    this.me = me;
    this.#seenBefore = seenVersions()[match] ?? 0;
  }

  /** The cash that all the entries won or lost. */
  get gain() {
    return this.entries.reduce((sum, { gain }) => sum + gain, 0);
  }

  /** Whether the viewer missed anything besides this result, which the dock tells anyway. @param {Frame | null} result */
  hasMissedMoreThan(result) {
    return this.hasMissed && this.entries.some(({ frame }) => frame !== result);
  }

  /** @param {Frame} frame @param {boolean} isLive Whether the page shows the frame as it happens. */
  take(frame, isLive) {
    this.#command.push(frame);
    // Only a command's last frame has the seats, and the command may have seated the viewer.
    const { match } = frame;
    if (!match) return;
    const frames = this.#command.splice(0).filter(({ scene }) => scene);
    const seat = seatOf(match, this.me)?.seat;
    if (seat === undefined) return;
    for (const each of frames) this.#add(each, match, seat, isLive || frame.version <= this.#seenBefore);
    if (isLive && !this.hasMissed) storeSeenVersion(match.id, frame.version);
  }

  /** @param {Frame} frame @param {Match} match @param {number} seat @param {boolean} isSeen */
  #add(frame, match, seat, isSeen) {
    if (this.#hasLeft) return;
    const { cash } = frame.scene.seats[seat];
    const gain = cash - (this.#cash ?? cash);
    this.#cash = cash;

    const isByViewer = frame.actor === this.me.id;
    this.#hasLeft = isByViewer && frame.type === "PlayerLeft";
    if (isByViewer && isMove(frame, match)) this.lastMove = frame;
    // The outcome of the viewer's own move counts as missed, unless the page showed it.
    const isSeenOutcome = isSeen && frame.command === this.lastMove?.command;
    if (frame === this.lastMove || isSeenOutcome || this.#hasLeft) this.#clear();
    else this.#record(frame, match, seat, gain, isSeen);
  }

  #clear() {
    this.entries = [];
    this.clockRounds.clear();
    this.hasMissed = false;
  }

  /** @param {Frame} frame @param {Match} match @param {number} seat @param {number} gain @param {boolean} isSeen */
  #record(frame, match, seat, gain, isSeen) {
    const { actor, data, scene } = frame;
    const isClocksMove = actor === "clock" && isMove(frame, match) && data.seat === seat;
    const isOwnMiss = isMiss(frame) && data.seat === seat;
    const isOthersContest = "challenger" in data && ![data.banker, data.challenger].includes(seat);
    const isOutcome = gain !== 0 || isTiebreak(frame) || (isResult(frame) && !isOthersContest);
    if (isClocksMove) this.clockRounds.add(scene.round);
    if (isClocksMove || isOwnMiss || isOutcome) this.entries.push({ frame, gain });
    this.hasMissed ||= isClocksMove || isOwnMiss || (isOutcome && !isSeen);
  }
}
