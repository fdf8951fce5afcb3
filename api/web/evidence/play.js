// The evidence on play: a match's checks, steps and settlements, and a tournament's course.

import { replayAddress } from "../lib/address.js";
import { badge, staffOnly } from "../lib/badges.js";
import { dataTable } from "../lib/data-table.js";
import { dice } from "../lib/dice.js";
import { h, muted, names, sentence } from "../lib/dom.js";
import { cash, count } from "../lib/format.js";
import { matchLink } from "../lib/links.js";
import { SETTLEMENT_COLUMNS } from "../lib/settlement-columns.js";
import { part } from "./part.js";
import { richSentence } from "./sentences.js";

/** @typedef {import("./part.js").Part} Part */

/** @type {Part} */
export function checks({ match, evidence: { verified, findings, unchecked_throws: unchecked } }) {
  /** @param {Row} it */
  const fault = (it) => h("p", { class: "bad" }, "✗ ", h("a", { href: replayAddress(match, { version: it.version }) }, `Version ${it.version}`), ` (${it.type}): ${it.detail}`);
  return part("Checks",
    h("p", { class: verified ? "good" : "bad" }, verified ? "✓ The match passes every check." : "✗ The match fails a check."),
    findings.map(fault),
    unchecked > 0 && muted(`${count(unchecked, "throw")} cannot be checked until the round in play ends.`));
}

/** @type {Part} */
export function steps({ match, round, evidence }, { timeHeading, when }) {
  /** One missed deadline leads to several steps, and only the first says so. @param {Row} step */
  function whatHappened(step) {
    const previous = evidence.steps[evidence.steps.indexOf(step) - 1];
    const isMissed = step.deadline && step.deadline !== previous?.deadline;
    return [sentence(step.says), isMissed && muted(badge("missed deadline", "doubt"), " No move had come by ", when(step.deadline), ".")];
  }
  /** @type {Columns} */
  const columns = {
    [timeHeading]: ({ event }) => h("a", { href: replayAddress(match, { version: event.version }) }, when(event.time)),
    "*What happened": whatHappened,
    "#Dice": ({ event }) => event.data.dice && dice(event.data.dice),
  };
  return part(round ? `Round ${round}, step by step` : "The match's main steps", dataTable(columns, evidence.steps, true));
}

/** @type {Part} */
export function settlements({ evidence: { settlements: rows } }) {
  /** @type {Columns} */
  const columns = { Round: (row) => h("a", { href: replayAddress(row.match, { version: row.version }), class: "unbroken" }, `Round ${row.round}`), ...SETTLEMENT_COLUMNS };
  return part("The claimant's settlements", rows.length ? dataTable(columns, rows, true) : muted("Nothing was settled."));
}

/** @type {Part} */
export function seatKeys({ claimant, evidence: { seat_keys: keys } }, viewer) {
  /** @param {Row} it */
  function verdict({ usual }) {
    if (usual === null) return "no earlier sealed match";
    return usual ? h("span", { class: "good" }, "✓ the usual key") : h("span", { class: "bad" }, "✗ not the usual key");
  }
  /** @type {Columns} */
  const columns = {
    Seat: (it) => [viewer.player(it.player, it.name), it.player !== claimant && [" ", staffOnly()]],
    Sealed: (it) => viewer.when(it.sealed),
    Key: verdict,
    "#Earlier, this key": (it) => cash(it.same_key),
    "#Earlier, another": (it) => cash(it.other_keys),
  };
  return keys?.length > 0 && part("The keys that sealed the seats", dataTable(columns, keys, true));
}

/** @type {Part} */
export function history({ evidence }, viewer) {
  /** @type {Columns} */
  const columns = { [viewer.timeHeading]: (it) => viewer.when(it.time), "*What happened": (it) => richSentence(it.says, viewer) };
  return part("The tournament, step by step", dataTable(columns, evidence.history, true));
}

/** @type {Part} */
export function matches({ subject, evidence: { matches: rows } }, { when }) {
  /** @param {Row} match @param {string[]} ids */
  const among = (match, ids) => names(ids.filter((id) => match.players.includes(id)).map((id) => ({ name: match.names[match.players.indexOf(id)] })));
  /** @type {Columns} */
  const columns = {
    Replay: (it) => matchLink(it.id),
    Ended: (it) => (it.ended ? when(it.ended) : "not yet"),
    Players: (it) => among(it, it.players),
    "Won by": (it) => among(it, it.winners),
    "Left or absent": (it) => it.left.length > 0 && h("span", { class: "bad" }, among(it, it.left)),
  };
  return rows?.length > 0 && part(subject === "player" ? ["Their latest matches together ", staffOnly()] : "The claimant's matches", dataTable(columns, rows, true));
}
