// One command can hold many throws, the bots' among them. The playback shows each for a moment, at its
// thrower's seat, and catches up with the table long before the viewer's turn can run out.

import { isMyTurn } from "../lib/seats.js";
import { browserStore } from "../lib/storage.js";
import { alarm, now } from "../lib/time.js";
import { isMove, isResult, isTiebreak } from "./events.js";

const MILLISECONDS = { bet: 600, noPoint: 700, throw: 1100, result: 1500, tiebreak: 2500 };
const MIN_VISIBLE_MILLISECONDS = 200;
const MAX_PLAYBACK_MILLISECONDS = 30_000;
const SHARE_OF_A_TURN = 1 / 5;
const LOOK_AHEAD = 250; // This many frames is more than a round's side bets.
const WANTED = "ceelo.show";

/** Unless the player has chosen, this follows the device's setting for reduced motion. */
export const isPlaybackWanted = () => (browserStore.get(WANTED) ?? String(!matchMedia("(prefers-reduced-motion: reduce)").matches)) === "true";
/** @param {boolean} wanted */
export const setPlaybackWanted = (wanted) => browserStore.set(WANTED, String(wanted));

/** @param {Frame} frame @param {Frame[]} later The later frames of its command. @param {Match} after The state after that command. @param {Player | null} me */
function lengthOf(frame, later, after, me) {
  if (frame.type === "DiceRolled") {
    if (!later.length && isMyTurn(after, me) && after.turn.seat === frame.data.seat) return 0; // The viewer rolls again at once.
    if (frame.data.bust) return MILLISECONDS.result;
    return frame.data.result === "no_point" ? MILLISECONDS.noPoint : MILLISECONDS.throw;
  }
  if (frame.type === "SeatForfeited") return MILLISECONDS.result;
  if (isTiebreak(frame)) return MILLISECONDS.tiebreak;
  // The contests that one throw settles share a moment.
  if (isResult(frame)) return later.find((next) => next.type !== "SideBetSettled")?.type === frame.type ? 0 : MILLISECONDS.result;
  return isMove(frame, after) && frame.actor !== me?.id && later.length ? MILLISECONDS.bet : 0;
}

/**
 * The table just after a frame, with nobody's turn yet.
 * @param {Frame} frame @param {Match} after The state after the frame's command. @param {Schemas["Throw"] | null} lastRoll @returns {Match}
 */
export function tableAt({ scene }, after, lastRoll) {
  const seats = after.seats.map((seat) => ({ ...seat, ...scene.seats[seat.seat] }));
  return { ...after, ...scene, seats, last_roll: lastRoll, status: "playing", turn: null, ended: null, winners: [] };
}

/**
 * @typedef {object} Stage
 * @property {(frame: Frame) => void} tell Gets every frame, once and in order.
 * @property {(frame: Frame, after: Match) => void} dwell Gets each frame that is shown for a moment, with the state after its command.
 * @property {(match: Match, thrown: boolean) => void} catchUp Gets the latest state, once the playback has reached it.
 */

/** @param {Match} latest @param {Player | null} me @param {Stage} stage */
export function createPlayback(latest, me, stage) {
  /** @type {Frame[]} */
  let command = [];
  /** @type {{frame: Frame, after: Match, milliseconds: number, isNews: boolean}[]} */
  const queue = [];
  let interruption = alarm();
  let endBy = Infinity;
  let isRunning = false;

  /**
   * Shortens a moment so that the playback ends in time. At worst, the earliest moments are skipped.
   * @param {number} milliseconds
   */
  function fitted(milliseconds) {
    if (!milliseconds || document.hidden || !isPlaybackWanted()) return 0;
    const wanted = queue.reduce((sum, next) => sum + next.milliseconds, milliseconds);
    const given = milliseconds * Math.min(1, (endBy - Date.now()) / wanted);
    return given < MIN_VISIBLE_MILLISECONDS ? 0 : given;
  }

  async function run() {
    isRunning = true;
    let [isDue, thrown] = [false, false];
    while (queue.length) {
      const { frame, after, milliseconds, isNews } = queue.shift();
      stage.tell(frame);
      if (frame.type === "DiceRolled") thrown = isNews;
      isDue ||= isNews || frame.version >= latest.version;
      const moment = fitted(milliseconds);
      if (!moment) continue;
      stage.dwell(frame, after);
      thrown = false;
      await (interruption = alarm()).sleep(moment);
    }
    [isRunning, endBy] = [false, Infinity];
    if (isDue) stage.catchUp(latest, thrown);
  }

  function skip() {
    if (isRunning) endBy = 0;
    interruption.wake();
  }
  document.addEventListener("visibilitychange", () => document.hidden && skip());

  return {
    skip,
    isRunning: () => isRunning,
    /** The table as the server has it, which the playback may not have reached. */
    latest: () => latest,
    /** @param {Frame} frame */
    take(frame) {
      command.push(frame);
      if (!frame.match) return;
      const after = frame.match;
      const isNews = after.version > latest.version;
      if (isNews) latest = after;
      command.forEach((it, n) => {
        const milliseconds = isNews && it.scene ? lengthOf(it, command.slice(n + 1, n + LOOK_AHEAD), after, me) : 0;
        queue.push({ frame: it, after, milliseconds, isNews });
      });
      command = [];
      const spare = isMyTurn(latest, me) ? SHARE_OF_A_TURN * (Date.parse(latest.turn.deadline) - now()) : Infinity;
      const end = Date.now() + Math.min(spare, MAX_PLAYBACK_MILLISECONDS);
      if (end < endBy && spare < MILLISECONDS.result) interruption.wake();
      endBy = Math.min(endBy, end);
      if (!isRunning) run();
    },
    /** Shows a state that has come without its frames. @param {Match} match */
    jumpTo(match) {
      if (match.version <= latest.version) return;
      latest = match;
      if (isRunning) skip();
      else stage.catchUp(latest, false);
    },
  };
}
