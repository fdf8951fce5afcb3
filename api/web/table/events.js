// Tells a match's events apart, by what /v1/games says about each game.

import { gameCalled, games, settlingEvents } from "../lib/games.js";

/** Whether the event says how a contest or a round came out. @param {LogEvent} event */
export const isResult = ({ type, data }) => [...settlingEvents(), "SeatExcused"].includes(type) || (type === "BankPassed" && data.reason === "unfaded");

/** Whether the event says that its `seats` have tied, and play on. @param {LogEvent} event */
export const isTiebreak = ({ type }) => games.some((game) => game.tiebreak_events.includes(type));

/** Whether the event says that a seat's share of the dice did not come. @param {LogEvent | null} event */
export const isMiss = (event) => event?.type === "SeatForfeited" || event?.type === "SeatExcused";

/** Whether the event records a throw, or a bet that a seat chooses. @param {LogEvent} event @param {Match} match */
export const isMove = ({ type }, { rules }) => gameCalled(rules).moves.some((move) => move.event === type);
