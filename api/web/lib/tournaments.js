// A tournament in words, for the lobby and its own page.

import { name } from "./dom.js";
import { OLDER_RULES, cash, count } from "./format.js";
import { houseRules, tournamentGame } from "./games.js";

/** The types of the events that change a tournament. */
export const TOURNAMENT_EVENTS = /^(Tournament|Pairing|Stage|Place|Entrant|Player(Entered|Withdrew))/;

/** @type {Record<string, string>} */
const LAST_STAGES = { 1: "Final", 2: "Semi-finals", 4: "Quarter-finals" };

/** @param {Tournament} tournament @param {number} stage The first stage is 0. */
export const stageName = (tournament, stage) => LAST_STAGES[tournament.stages[0].length / 2 ** stage] ?? `Stage ${stage + 1}`;

/** @param {Tournament} tournament @param {string} player */
export const entrant = (tournament, player) => name(tournament.entrants.find((it) => it.player === player).name);

/** @param {Tournament} tournament @param {Player | null} me */
export const hasEntered = (tournament, me) => tournament.entrants.some((it) => it.player === me?.id);

/** @param {Tournament} tournament @param {Player | null} me */
export const canEnter = (tournament, me) => !hasEntered(tournament, me) && (tournament.free_places > 0 || tournament.awaited.includes(me?.id));

/** @param {Tournament} tournament @param {Player | null} me */
export const isOut = (tournament, me) =>
  tournament.suspended.includes(me?.id) || tournament.stages.flat().some(({ players, winner }) => players.includes(me?.id) && winner && winner !== me.id);

/** @param {Tournament} tournament */
export const tournamentTerms = ({ options, pool, ended, revision }) => [
  options.entry_fee ? `entry fee ${cash(options.entry_fee)}` : "no entry fee",
  options.entry_fee && !ended && `pool ${cash(pool)}`,
  options.entry_fee && options.runner_up_percent && `${options.runner_up_percent}% to the runner-up`,
  `${count(options.rounds, "round")} a match`,
  `${cash(options.turn_seconds)} s a turn`,
  ...houseRules(tournamentGame(), { ...options, payouts: null }), // With no stake, payouts change nothing.
  revision < 2 && OLDER_RULES,
].filter(Boolean).join(" · ");
