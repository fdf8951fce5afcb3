// The reports that are lists. A row from a match links to its moment in the replay.

import { address, causeOf } from "../lib/address.js";
import { h, muted, name, utc, written } from "../lib/dom.js";
import { amount, date, field } from "../lib/fields.js";
import { cash, plain, signed } from "../lib/format.js";
import { gameTitle, games } from "../lib/games.js";
import { shortId } from "../lib/ids.js";
import { matchLink, playerLink, tournamentLink } from "../lib/links.js";
import { FLOW_COLUMNS, PAIR_COLUMNS } from "../lib/pair-columns.js";
import { SETTLEMENT_COLUMNS } from "../lib/settlement-columns.js";
import { shifted } from "../lib/time.js";
import { closingOf } from "./closings.js";
import { oneOf, party, period, printed } from "./filters.js";
import { listView } from "./list-view.js";
import { sum } from "./paged-table.js";
import { redactable } from "./redaction.js";
import { addressInPeriod } from "./remembered-filters.js";

const KINDS = [
  "starting_cash", "top_up", "grant", "reclaim", "compensation", "transfer", "reversal",
  "buy_in", "cash_out", "contest", "side_bet", "bot_funding", "entry_fee", "entry_refund", "prize",
];

/** @param {Row} row */
const moment = (row) => (causeOf(row) ? h("a", { href: causeOf(row) }, utc(row.time)) : utc(row.time));
/** @param {string} id @param {string} owner @returns {Child} */
function account(id, owner) {
  const [kind, of] = id.split(":");
  return id === "house" ? id : [kind === "pool" ? `tournament ${shortId(of)}` : name(owner), h("span", { class: "muted" }, ` ${kind}`)];
}
/** @param {string} id */
const ownerOf = (id) => (id.startsWith("pool:") ? "house" : id.split(":").at(-1));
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

/** @type {typeof listView} */
const report = (route, terms) => listView(route, { ...terms, isReport: true });

export const settlements = report("settlements", {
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
    Match: (row) => [matchLink(row.match), muted(`${gameTitle(row.rules)}, round ${row.round}`)],
    ...SETTLEMENT_COLUMNS,
  },
});

export const ledger = report("ledger", {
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
    Match: (row) => row.match && matchLink(row.match, { version: row.version }),
    By: (row) => name(printed(row.actor, row.actor_name)),
    Memo: (row, staff) => redactable(row.position, row.memo, staff, written),
  },
});

export const balances = report("balances", {
  about: "Each account that is not at zero. A player's wallet, each of their seats and their open side bets are separate accounts, and bots have their own. The Statement adds these up by player and counts bots as the house, so the two differ while a match is on.",
  filters: () => [date("At the end of (UTC)", "as_of")],
  totals: (rows) => `${sumsBy(rows, (row) => row.account.split(":")[0], "balance")}. Together ${cash(sum(rows, "balance"))}.`,
  columns: {
    Account: (row) => h("a", { href: addressInPeriod("ledger", { account: row.account }) }, account(row.account, row.name)),
    "Held in": (row) => (row.match ? matchLink(row.match) : row.tournament && tournamentLink(row.tournament)),
    "#Balance": (row) => cash(row.balance),
  },
});

export const statement = report("statement", {
  about: "What the house and each player held, and what moved it. A player's cash at tables and in side bets counts as theirs, and a bot's as the house's, where Balances lists each account apart. “Before” a day is the end of the day before it in Balances.",
  filters: () => [...period(), amount("Size of the log", "size", { required: false, placeholder: "all of it" })],
  above: closingOf,
  totals(rows) {
    const players = rows.filter((row) => row.player !== "house");
    const [opening, closing] = [sum(players, "opening"), sum(players, "closing")];
    return `The players held ${cash(opening)} at the opening and ${cash(closing)} at the closing (${signed(closing - opening)}). With the house, the closings add up to ${cash(sum(rows, "closing"))}.`;
  },
  columns: {
    Party: (row) => playerLink(row.player, row.name),
    "#Opening": (row) => cash(row.opening),
    Movements: (row) => Object.entries(row.by_kind).map(([kind, net]) => `${plain(kind)} ${signed(net)}`).join(", "),
    "#Closing": (row) => cash(row.closing),
  },
});

export const days = report("days", {
  about: "One row for each UTC day, as on the overview. Circulation is what players held at the day's end. It grows by what the house issued, and shrinks by what the house won in play.",
  filters: period,
  totals: (rows) => `Issued ${signed(sum(rows, "issued"))}, the house's result ${signed(sum(rows, "house_result"))}, volume ${cash(sum(rows, "volume"))}.`,
  columns: {
    "Day (UTC)": ({ day }) => h("a", { href: address("#ledger", { since: day, until: shifted(day, 1) }), class: "unbroken" }, day),
    "#Circulation": (row) => cash(row.circulation),
    "#Issued": (row) => signed(row.issued),
    "#House's result": (row) => signed(row.house_result),
    "#Volume": (row) => cash(row.volume),
    "#Transfers": (row) => cash(row.transfers),
  },
});

export const flows = report("flows", {
  about: "The net cash that went from one player to another, largest first. A transfer that was reversed within the period counts for nothing. “Earlier reversals” are those, in the period, of transfers from before it.",
  filters: period,
  totals: (rows) => `${["transfers", "contests", "tournaments", "earlier_reversals", "net"].map((column) => `${plain(column)} ${cash(sum(rows, column))}`).join(", ")}.`,
  columns: FLOW_COLUMNS,
});

export const pairs = report("pairs", {
  about: "Each two people who finished matches together, most matches first. Many matches that one of them always wins, leaves or forfeits rounds in, suggest traded wins. “Absent” means never sitting down at a tournament's match. A shared victory is a win for both.",
  filters: () => [party("Player", "player"), party("With", "with"), ...period()],
  columns: {
    ...PAIR_COLUMNS,
    "#Matches": (row) => h("a", { href: addressInPeriod("settlements", { player: row.player, with: row.other }) }, cash(row.matches)),
  },
});
