// The news of a player's matches and tournaments: turns, calls to sit down, invitations and endings.

import { random } from "../client/src/bytes.js";
import { goTo, tableAddress, tournamentAddress } from "../lib/address.js";
import { commandButton } from "../lib/command-form.js";
import { deadline, h, name, names } from "../lib/dom.js";
import { cash, signed } from "../lib/format.js";
import { firstRows } from "../lib/http.js";
import { problemOf } from "../lib/refusals.js";
import { checkInEnds, ifAbsent, isAutomatic, isDeclined, isHost, isMineToStart, isMyTurn, seatOf } from "../lib/seats.js";
import { MAX_SEEN_MATCHES, seenVersions } from "../lib/seen-versions.js";
import { TOURNAMENT_EVENTS, entrant } from "../lib/tournaments.js";

/** @typedef {import("./kinds.js").Item} Item */

const MAX_READ = 200;
const SEATING_EVENTS = /^(Match|Pairing|Tournament|SeatDeclined|Player(Seated|Left))/;
// A guest's feed does not say when an invitation is withdrawn.
const INVITATION_SECONDS = 15;

/** @param {Player} me @param {Row} query @returns {Promise<Match[]>} */
const matches = async ({ token }, query, most = MAX_READ) => (await firstRows("/v1/matches", { token, query }, most)).items;
/** @param {Player} me @param {Row} query @returns {Promise<Tournament[]>} */
const tournaments = async ({ token }, query) => (await firstRows("/v1/tournaments", { token, query }, MAX_READ)).items;

/** @param {Match} match @param {Player} me */
const opponents = (match, me) => names(match.seats.filter((seat) => seat.player !== me.id), " and ");

/** @param {Match} match @param {Player} me @returns {Item[]} */
function newsOfPlay(match, me) {
  const href = tableAddress(match.id);
  if (isMyTurn(match, me)) return isAutomatic(match.turn) && href === location.pathname ? [] : [turn(match, me)];
  const hasJustStarted = match.round <= 1 && !match.options.bots && !seatOf(match, me).left;
  const text = () => ["Your match with ", opponents(match, me), " has started."];
  return hasJustStarted ? [{ id: `started ${match.id}`, kind: "started", time: match.created, text, href, label: "Return" }] : [];
}

/** @param {Match} match @param {Player} me @returns {Item} */
function turn(match, me) {
  const time = match.turn.deadline;
  const text = isAutomatic(match.turn)
    ? () => [h("b", {}, "Return to your sealed table"), " by ", deadline(time), match.round ? ", or you are out of the match." : ", or the match is cancelled."]
    : () => [h("b", {}, "Your turn"), ", until ", deadline(time), ", against ", opponents(match, me), "."];
  return { id: `turn ${match.id} ${time}`, kind: "turn", time, text, href: tableAddress(match.id), label: "Play" };
}

/** @param {Match} match @param {Player} me @returns {Item} */
function readyToStart(match, me) {
  const text = () => [h("b", {}, "Your table is ready to start"), ", with ", opponents(match, me), "."];
  return { id: `start ${match.id}`, kind: "start", time: match.created, text, href: tableAddress(match.id), label: "Return" };
}

/** @param {Match} match @returns {Item} */
function declined(match) {
  const { buy_in: buyIn } = match.options;
  const text = () => [`Your ${match.rematch_of ? "rematch" : "invitation"} was declined.`, buyIn > 0 && ` The table still holds your ${cash(buyIn)} CC.`];
  return { id: `declined ${match.id}`, kind: "declined", time: match.created, text, href: tableAddress(match.id), label: "Return" };
}

/** @param {Match} match @param {Player} me @returns {Item} */
function ended(match, me) {
  const { stack, buy_in: buyIn } = seatOf(match, me);
  const text = () => [
    ["Your match", match.seats.length > 1 && [" with ", opponents(match, me)]],
    match.status === "cancelled" ? " was cancelled." : " ended while you were away.",
    buyIn > 0 && [" You got back ", h("b", {}, `${cash(stack)} CC`), stack !== buyIn && ` (${signed(stack - buyIn)})`, "."],
  ];
  return { id: `ended ${match.id}`, kind: "ended", time: match.ended, text, href: tableAddress(match.id), label: "See" };
}

/** @param {Match} match @param {Player} me @returns {Item} */
function checkIn(match, me) {
  const [time, href] = [checkInEnds(match), tableAddress(match.id)];
  /** @param {import("../lib/command-form.js").Send} send */
  async function sitDown(send) {
    try {
      await send(`/v1/matches/${match.id}/join`, { seed: random() }, { what: "your sitting down", token: me.token });
    } catch (error) {
      if (problemOf(error)?.code !== "already_seated") throw error;
    }
    return goTo(href);
  }
  const text = () => [h("b", {}, "Your tournament match is ready."), " Sit down by ", deadline(time), `, or ${ifAbsent(match)}.`];
  return { id: `check-in ${match.id}`, kind: "checkIn", time, text, href, label: "Sit down", button: () => commandButton("Sit down", sitDown) };
}

/** @param {Match} match @returns {Item} */
function invitationToMatch(match) {
  const text = () => [name(match.seats[0].name), match.rematch_of ? " wants a rematch." : " invites you to a match."];
  return { id: `invitation ${match.id}`, kind: "invitation", time: match.created, text, href: tableAddress(match.id), label: "See" };
}

/** The title is left out, because a stranger may have written it. @param {Tournament} tournament @returns {Item} */
function invitationToTournament(tournament) {
  const text = () => [entrant(tournament, tournament.host), " invites you to a tournament."];
  return { id: `invitation ${tournament.id}`, kind: "invitation", time: tournament.created, text, href: tournamentAddress(tournament.id), label: "See" };
}

/** @param {Tournament} tournament @returns {Item} */
function tournamentToStart(tournament) {
  const text = () => [h("b", {}, "Your tournament is full"), ", and waits for you to start it."];
  return { id: `start ${tournament.id}`, kind: "start", time: tournament.created, text, href: tournamentAddress(tournament.id), label: "Return" };
}

/** @param {Player} me */
async function readMatchesInPlay(me) {
  return (await matches(me, { status: "playing", player: me.id })).flatMap((match) => newsOfPlay(match, me));
}

/** @param {Player} me */
async function readHostedTables(me) {
  const open = await matches(me, { status: "open", player: me.id });
  return [
    ...open.filter((match) => isMineToStart(match, me) && match.seats.length > 1).map((match) => readyToStart(match, me)),
    ...open.filter((match) => isHost(match, me) && isDeclined(match)).map(declined),
  ];
}

/**
 * Only a table that this browser has shown counts, since another device may have shown the end of any other.
 * @param {Player} me
 */
async function readUnseenEndings(me) {
  const lists = await Promise.all(["finished", "cancelled"].map((status) => matches(me, { status, player: me.id }, MAX_SEEN_MATCHES)));
  const seen = seenVersions();
  return lists.flat().filter((match) => seen[match.id] < match.version).map((match) => ended(match, me));
}

/** @param {Player} me */
async function readKeptSeats(me) {
  return (await matches(me, { guest: "me" })).map((match) => (match.options.tournament ? checkIn(match, me) : invitationToMatch(match)));
}

/** @param {Player} me */
async function readKeptPlaces(me) {
  return (await tournaments(me, { guest: "me" })).map(invitationToTournament);
}

/** @param {Player} me */
async function readHostedTournaments(me) {
  const open = await tournaments(me, { status: "open", player: me.id });
  return open.filter((tournament) => tournament.host === me.id && tournament.entrants.length === tournament.options.places).map(tournamentToStart);
}

/** @type {import("./kinds.js").Source[]} */
export const MATCH_SOURCES = [
  { read: readMatchesInPlay, on: /./ },
  { read: readHostedTables, on: SEATING_EVENTS },
  { read: readUnseenEndings, on: /^Match(Finished|Cancelled)/ },
  { read: readHostedTournaments, on: TOURNAMENT_EVENTS },
  { read: readKeptSeats, on: SEATING_EVENTS, seconds: INVITATION_SECONDS },
  { read: readKeptPlaces, on: TOURNAMENT_EVENTS, seconds: INVITATION_SECONDS },
];
