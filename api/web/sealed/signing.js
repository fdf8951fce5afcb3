// What a player's commands at a sealed table must carry, and when it must be withheld.

import { remindOfLink } from "../account/link.js";
import { gameCalled } from "../lib/games.js";
import { random, read } from "../lib/http.js";
import { movedOn } from "../lib/refusals.js";
import { seatOf } from "../lib/seats.js";
import { History } from "./history.js";
import { keysOf, statement } from "./keys.js";
import { NotSigned, falseTable, openRecords, record } from "./record.js";
import { isSecret, isUsed, keptSecret, markAsUsed, secretOf } from "./secret.js";

// The clock places no bet for an absent player, and puts at most this into any other move, such as a bank.
const CLOCKS_MOST = 1;
const NO_SECRET = "This browser cannot play your seat: it lacks the secret with which you sealed it. Play where you sat down, or open the sign-in link from there in this browser.";

export const SEALED_WARNING = "Stay on the table's page: if it is closed or your connection is lost, you are out of the match, and may forfeit one round.";

/** Why this browser cannot play sealed matches, or null if it can. */
export async function whatIsLacking() {
  const cannot = "This browser cannot play at a sealed table";
  if (!crypto.subtle) return `${cannot}: it withholds its cryptography from pages served over plain HTTP. Use HTTPS, or “ceelo play” in a terminal.`;
  /** @param {() => Promise<unknown>} trial */
  const works = (trial) => Promise.resolve().then(trial).then(() => true, () => false);
  if (!(await works(() => keysOf(random(), "")))) return `${cannot}: it lacks Ed25519 signatures. Use a newer one, or “ceelo play” in a terminal.`;
  if (!(await works(async () => (await openRecords()).close()))) return `${cannot}: it does not let the page store what you sign. Allow this site's data.`;
  return null;
}

/** Why this browser cannot sign for the player's seat, or null if it can. @param {Match} match @param {Player} me */
export const whyNotMySeat = (match, me) => keysOfSeat(seatOf(match, me).key, me).then(() => /** @type {null} */ (null), (error) => error.message);

/** @param {string} key @param {Player} me */
async function keysOfSeat(key, me) {
  const keys = isSecret(keptSecret(me.id)) && (await keysOf(keptSecret(me.id), me.id));
  if (!keys || keys.key !== key) throw new NotSigned(NO_SECRET);
  return keys;
}

let followed = { id: "", history: new History() };
/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/** One signing at a time, on a state that its events bear out. @template T @param {Match} match @param {Reading} reading @param {(history: History) => Promise<T>} sign */
function checked(match, reading, sign) {
  const signing = queue.then(async () => {
    if (followed.id !== match.id) followed = { id: match.id, history: new History() };
    await followed.history.reach(match, reading);
    return sign(followed.history);
  });
  queue = signing.catch(() => {});
  return signing.catch(async (error) => {
    // A tab that lags behind another must not blame the server.
    const isBehind = error instanceof NotSigned && (await read(`/v1/matches/${match.id}`, reading)).version > match.version;
    throw isBehind ? movedOn() : error;
  });
}

/** @param {Match} match @param {number} seat */
const otherChains = (match, seat) => match.seats.filter((it) => it.seat !== seat).map((it) => it.chain).join();

/** The seed of a join or a start and, at a sealed table, its seal. @param {Match} match @param {Player} me @param {string} [invite] @returns {Promise<Row>} */
export async function sitting(match, me, invite) {
  const seed = random();
  if (!match.options.sealed) return { seed };
  return checked(match, { token: me.token, query: { invite } }, async () => {
    const keys = await keysOf(secretOf(me.id), me.id);
    const chain = await keys.link(match, seed, 0);
    const isFirstUse = !isUsed(me.id);
    markAsUsed(me.id);
    if (isFirstUse) remindOfLink(me, false);
    await record(me.id, match.id, { digest: match.digest, chains: seatOf(match, me) ? otherChains(match, 0) : null, round: 0, action: "sit", terms: seed });
    const terms = [me.id, seed, match.options.buy_in, chain, match.digest].join("|");
    return { seed, seal: { key: keys.key, chain, signature: await keys.sign(statement(match.id, 0, "sit", terms)) } };
  });
}

/** What the move that is due must carry, beside a bet's amount. @param {Match} match @param {Player} me @param {number} [amount] @returns {Promise<Row>} */
export async function proofOfMove(match, me, amount) {
  const { round, turn: { seat, action } } = match;
  if (!match.options.sealed || action === "roll") return {};
  return checked(match, { token: me.token }, async (history) => {
    const { player, key, seed, chain } = history.seats[seat];
    const keys = await keysOfSeat(key, me);
    if (player !== me.id || chain !== (await keys.link(match, seed, 0))) throw falseTable("your seat's seal is not the one that you made for this match.");
    // A browser that could not reveal has failed by now, and a failed ready check costs nothing.
    if (action === "ready") return {};
    const isReveal = action === "reveal";
    if (isReveal) await checkOwnBet(match, history.seats[seat].wagers, keys);
    const terms = isReveal ? [match.first, match.bank, match.seats.map((it) => it.chain), match.seats.map((it) => it.bet)].join("|") : String(amount);
    markAsUsed(me.id);
    await record(me.id, match.id, { digest: match.digest, chains: otherChains(match, seat), round, action, terms });
    return { signature: await keys.sign(statement(match.id, round, action, terms)), ...(isReveal && { link: await keys.link(match, seed, round) }) };
  });
}

/** It must be one that the player signed, the table's stake, or the clock's least. @param {Match} match @param {import("./history.js").Wager[]} wagers @param {Awaited<ReturnType<typeof keysOf>>} keys */
async function checkOwnBet({ id, rules, round, options, seats, turn }, wagers, keys) {
  /** @param {import("./history.js").Wager} wager */
  function isOwn({ type, amount, actor, signature }) {
    const action = gameCalled(rules).moves.find((move) => move.event === type)?.name;
    if (signature) return keys.hasSigned(statement(id, round, action, String(amount)), signature);
    if (type !== "BetPlaced") return actor === "clock" && amount <= CLOCKS_MOST;
    return options.stake == null ? actor === "clock" && amount === 0 : amount === options.stake;
  }
  const isRepeated = new Set(wagers.map(({ type }) => type)).size < wagers.length;
  const bet = wagers.find(({ type }) => type === "BetPlaced")?.amount ?? 0;
  const areOwn = (await Promise.all(wagers.map(isOwn))).every(Boolean);
  if (isRepeated || bet !== seats[turn.seat].bet || !areOwn) throw falseTable("your bet is not one that you placed.");
}
