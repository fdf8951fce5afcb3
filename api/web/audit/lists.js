// The desk's lists. A row from a match links to its moment in the replay.

import { causeOf, replayAddress } from "../lib/address.js";
import { dice } from "../lib/dice.js";
import { h, muted, name, utc, written } from "../lib/dom.js";
import { amount, date, field } from "../lib/fields.js";
import { gameTitle, games } from "../lib/games.js";
import { cash, odds, plain, signed, subject } from "../lib/words.js";
import { addressInPeriod } from "./carrying.js";
import { oneOf, party, period, printed } from "./filters.js";
import { redactable } from "./redaction.js";
import { sum, totalledSheet } from "./totals.js";

/** @typedef {import("./question.js").Question} Question */

const KINDS = [
  "starting_cash", "top_up", "grant", "reclaim", "compensation", "transfer", "reversal",
  "buy_in", "cash_out", "contest", "side_bet", "bot_funding", "entry_fee", "entry_refund", "prize",
];
const TEXT_FIELDS = ["memo", "title", "note", "reason", "device"];

/** @param {Row} row */
const moment = (row) => (causeOf(row) ? h("a", { href: causeOf(row) }, utc(row.time)) : utc(row.time));
/** @param {string} id @param {string} owner @returns {Child} */
function account(id, owner) {
  const [kind, of] = id.split(":");
  if (kind === "pool") return [`tournament …${of.slice(-6)}`, h("span", { class: "muted" }, " pool")];
  return id === "house" ? id : [name(owner), h("span", { class: "muted" }, ` ${kind}`)];
}
/** @param {string} id */
const ownerOf = (id) => (id.startsWith("pool:") ? "house" : id.split(":").at(-1));
/** Otherwise one side has thrown, and so has a pot's loser unless a 4-5-6 came first. @param {Row} row */
const isForfeit = (row) => !row.bet && !row.challenger_dice && (!row.banker_dice || (row.kind === "pot" && [...row.banker_dice].sort().join("") !== "456"));
const between = () => [party("Player", "player"), party("With", "with"), field("Match id", "match")];

/** @param {Row[]} rows @param {(row: Row) => string} groupOf @param {string} column */
function sumsBy(rows, groupOf, column) {
  /** @type {Map<string, number>} */
  const sums = new Map();
  for (const row of rows) sums.set(groupOf(row), (sums.get(groupOf(row)) ?? 0) + row[column]);
  return [...sums].map(([group, total]) => `${plain(group)} ${cash(total)}`).join(", ");
}

/** @param {Row[]} gains @param {Row[]} losses @param {[string, string]} words */
function net(gains, losses, words) {
  const [gained, lost] = [sum(gains, "amount"), sum(losses, "amount")];
  return `${words[0]} ${cash(gained)}, ${words[1]} ${cash(lost)}, net ${signed(gained - lost)}.`;
}

/**
 * @param {string} route
 * @param {Omit<Question, "answer"> & {columns: Record<string, (row: Row, staff: Staff) => Child>, totals?: import("./totals.js").Totals, newestFirst?: boolean}} list
 * @returns {Question}
 */
const list = (route, { columns, totals, newestFirst = false, formats = ["csv"], ...question }) => ({
  ...question,
  formats,
  answer(reading, staff) {
    const cells = Object.entries(columns).map(([heading, cell]) => [heading, (/** @type {Row} */ row) => cell(row, staff)]);
    return totalledSheet(`/v1/audit/${route}`, reading, { columns: Object.fromEntries(cells), totals, order: newestFirst ? "newest" : null });
  },
});

export const settlements = list("settlements", {
  about: "Every contest, pot and side bet, with the dice that settled it. Newest first. A pot has a row for each loser, with its winner as the banker. After a shootout, those who were already out show their earlier dice.",
  newestFirst: true,
  filters: () => [
    ...between(),
    oneOf("Kind", "kind", [...new Set(games.map((game) => game.settlement_kind)), "side_bet"]),
    oneOf("Won by", "outcome", ["banker", "challenger", "push"]),
    oneOf("Game", "rules", games.map((game) => game.name), gameTitle),
    amount("At least", "min_amount", { required: false }),
    ...period(),
  ],
  totals(rows, { player }) {
    const [won, lost] = ["winner", "loser"].map((side) => rows.filter((row) => row[side] === player?.toLowerCase()));
    return `${cash(sum(rows, "amount"))} CC changed hands. ${player ? net(won, lost, ["That player won", "lost"]) : ""}`;
  },
  columns: {
    "Time (UTC)": moment,
    Round: (row) => `${gameTitle(row.rules)}, ${row.round}`,
    Kind: (row) => [plain(row.kind), isForfeit(row) && muted("by forfeit"), row.bet && muted(`seat ${row.seat} ${subject(row.on)}, ${odds(row.odds)}`)],
    Banker: (row) => [!row.bet && dice(row.banker_dice), " ", name(row.banker_name)],
    Challenger: (row) => [dice(row.challenger_dice), " ", name(row.challenger_name)],
    "Won by": (row) => (row.outcome === "push" ? "push" : name(row[`${row.outcome}_name`])),
    "#Amount": (row) => [cash(row.amount), row.multiple > 1 && muted(`${row.multiple} × ${cash(row.stake)}`)],
  },
});

export const ledger = list("ledger", {
  about: "Every movement of cash. Newest first.",
  newestFirst: true,
  formats: ["csv", "hledger"],
  filters: () => [...between(), party("Account", "account"), oneOf("Kind", "kind", KINDS), ...period()],
  totals(rows, query) {
    /** @param {string} id */
    const isTheirs = (id) => (query.account ? id === query.account.toLowerCase() : ownerOf(id) === query.player.toLowerCase());
    /** @param {string} side @param {string} other */
    const across = (side, other) => rows.filter((row) => isTheirs(row[side]) && !isTheirs(row[other]));
    const whose = query.account ? "Into the account" : "To that player from others";
    const own = query.account || query.player ? net(across("to", "from"), across("from", "to"), [whose, "out"]) : "";
    return `${cash(sum(rows, "amount"))} CC moved (${sumsBy(rows, (row) => row.kind, "amount")}). ${own}`;
  },
  columns: {
    "Time (UTC)": moment,
    Kind: (row) => plain(row.kind),
    From: (row) => account(row.from, row.from_name),
    To: (row) => account(row.to, row.to_name),
    "#Amount": (row) => cash(row.amount),
    By: (row) => name(printed(row.actor, row.actor_name)),
    Memo: (row, staff) => redactable(row.position, row.memo, staff, written),
  },
});

export const balances = list("balances", {
  about: "Each account that is not at zero. A player's wallet, each of their seats and their open side bets are separate accounts, and bots have their own. The Statement adds these up by player and counts bots as the house, so the two differ while a match is on.",
  filters: () => [date("At the end of (UTC)", "as_of")],
  totals: (rows) => `${sumsBy(rows, (row) => row.account.split(":")[0], "balance")}. Together ${cash(sum(rows, "balance"))}.`,
  columns: {
    Account: (row) => h("a", { href: addressInPeriod("ledger", { account: row.account }) }, account(row.account, row.name)),
    "#Balance": (row) => cash(row.balance),
  },
});

export const statement = list("statement", {
  about: "What the house and each player held, and what moved it. A player's cash at tables and in side bets counts as theirs, and a bot's as the house's, where Balances lists each account apart. “Before” a day is the end of the day before it in Balances.",
  filters: period,
  totals(rows) {
    const players = rows.filter((row) => row.player !== "house");
    const [opening, closing] = [sum(players, "opening"), sum(players, "closing")];
    return `The players held ${cash(opening)} at the opening and ${cash(closing)} at the closing (${signed(closing - opening)}). With the house, the closings add up to ${cash(sum(rows, "closing"))}.`;
  },
  columns: {
    Party: (row) => name(row.name),
    "#Opening": (row) => cash(row.opening),
    Movements: (row) => Object.entries(row.by_kind).map(([kind, net]) => `${plain(kind)} ${signed(net)}`).join(", "),
    "#Closing": (row) => cash(row.closing),
  },
});

export const flows = list("flows", {
  about: "The net cash that went from one player to another, largest first. A transfer that was reversed within the period counts for nothing.",
  filters: period,
  totals: (rows) => `Transfers ${cash(sum(rows, "transfers"))}, contests ${cash(sum(rows, "contests"))}, net ${cash(sum(rows, "net"))}.`,
  columns: {
    From: (row) => name(row.from_name),
    To: (row) => name(row.to_name),
    "#Transfers": (row) => cash(row.transfers),
    "#Contests": (row) => cash(row.contests),
    "#Net": (row) => cash(row.net),
  },
});

export const pairs = list("pairs", {
  about: "Each two people who finished matches together, most matches first. Many matches that one of them always wins, walks out of or forfeits rounds in, suggest traded wins. A shared victory is a win for both.",
  filters: () => [party("Player", "player"), party("With", "with"), ...period()],
  columns: {
    Player: (row) => name(row.name),
    With: (row) => name(row.other_name),
    "#Matches": (row) => h("a", { href: addressInPeriod("settlements", { player: row.player, with: row.other }) }, cash(row.matches)),
    "#Player's wins": (row) => cash(row.player_wins),
    "#Other's wins": (row) => cash(row.other_wins),
    "#Walked out of": (row) => cash(row.left),
    "#Player's forfeits": (row) => cash(row.player_forfeits),
    "#Other's forfeits": (row) => cash(row.other_forfeits),
  },
});

/** @param {Row} row */
function about(row) {
  const whom = row.about && name(printed(row.about, row.about_name));
  if (!row.match) return h("a", { href: addressInPeriod("events", { stream: row.stream }) }, whom || row.stream.slice(-6));
  return [whom && [whom, " in "], h("a", { href: replayAddress(row.match, { version: row.version }), class: "unbroken" }, `match …${row.match.slice(-6)}`)];
}

/** @param {Row} data @param {string | undefined} textField */
const fieldsOf = (data, textField) =>
  h("code", {}, Object.entries(data).map(([key, value]) => [`${key}:\u00a0`, key === textField && value === "" ? written(value) : name(JSON.stringify(value)), " "]));

/** @param {Row} row @param {Staff} staff */
function eventData({ type, position, data }, staff) {
  // Outside disputes, a reason is one of the server's own codes.
  const textField = TEXT_FIELDS.find((key) => key in data && (key !== "reason" || /^(Dispute|Complaint)/.test(type)));
  if (!textField) return fieldsOf(data, textField);
  return redactable(position, data[textField], staff, (text) => fieldsOf({ ...data, [textField]: text }, textField));
}

export const events = list("events", {
  about: "Every event of the log. Newest first. “By” is whose act it was. “About” a player finds the events of their wallet, name and sign-in; for a match, give its id.",
  newestFirst: true,
  filters: () => [field("Type", "type", { placeholder: "CashCredited" }), party("By", "actor"), party("About", "stream"), ...period()],
  columns: {
    "#Position": (row) => row.position,
    "Time (UTC)": (row) => utc(row.time),
    Type: (row) => row.type,
    By: (row) => name(printed(row.actor, row.actor_name)),
    About: about,
    Data: eventData,
  },
});
