// The bracket: a column for each stage, or on a phone one stage above the last.

import { replayAddress, tableAddress } from "../lib/address.js";
import { h, muted } from "../lib/dom.js";
import { entrant, stageName } from "../lib/tournaments.js";

/** @type {Record<string, string>} */
const REASONS = {
  bye: "Goes on without a match.",
  suspended: "The other was suspended.",
  no_show: "The other did not sit down.",
  left: "The other left, or was suspended.",
  both_out: "Both were out, so the earlier in the draw goes on.",
};

/** @param {Tournament} tournament @param {Pairing} pairing */
function links(tournament, { matches, winner }) {
  return matches.map((match, number) => {
    if (number < matches.length - 1) return h("a", { class: "link", href: replayAddress(match) }, "Tie");
    return winner || tournament.ended ? h("a", { class: "link", href: replayAddress(match) }, "Replay") : h("a", { class: "link", href: tableAddress(match) }, "Table");
  });
}

/** @param {Tournament} tournament @param {Pairing} pairing @param {Player | null} me */
function card(tournament, pairing, me) {
  const { players, winner, reason } = pairing;
  /** @param {string} player */
  const line = (player) => h("p", { class: winner && (player === winner ? "through" : "beaten") },
    h("span", {}, entrant(tournament, player), player === me?.id && " (you)"), player === winner && h("b", {}, reason === "bye" ? "bye" : "won"));
  return h("li", { class: players.includes(me?.id) ? "pairing mine" : "pairing" },
    players.map(line), REASONS[reason] && muted(REASONS[reason]), h("div", { class: "row" }, links(tournament, pairing)));
}

/** @param {Tournament} tournament @param {Player | null} me */
export const bracket = (tournament, me) => tournament.stages.map((pairings, stage) =>
  h("section", { class: "stage" }, h("h3", {}, stageName(tournament, stage)), h("ol", {}, pairings.map((pairing) => card(tournament, pairing, me)))));
