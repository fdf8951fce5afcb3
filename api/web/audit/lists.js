// @ts-check
// The desk's lists. A row from a match links to its moment in the replay.

import { dice } from "../lib/dice.js";
import { h, muted, name, utc } from "../lib/dom.js";
import { amount, field } from "../lib/forms.js";
import { replayAddress } from "../lib/match.js";
import { pagedSheet } from "../lib/sheet.js";
import { GAMES, cash, game, odds, plain, signed, subject } from "../lib/words.js";
import { oneOf, party, period, question } from "./question.js";

const KINDS = [
  "starting_cash", "top_up", "grant", "reclaim", "compensation", "transfer",
  "buy_in", "cash_out", "contest", "side_bet", "bot_funding",
];

const moment = (row) => (row.match ? h("a", { href: replayAddress(row.match, { version: row.version }) }, utc(row.time)) : utc(row.time));
const account = (id, owner) => (id === "house" ? id : [name(owner), h("span", { class: "muted" }, ` ${id.split(":")[0]}`)]);
const between = () => [party("Player", "player"), party("With", "with"), field("Match id", "match")];

function list(route, { about, filters, columns, newestFirst = false, formats = ["csv"] }) {
  const answer = ({ token, query }) => {
    const options = { token, query: { ...query, limit: 25, order: newestFirst ? "newest" : null } };
    return pagedSheet(`/v1/audit/${route}`, options, columns, "Nothing matches.", Object.keys(columns).length > 3);
  };
  return question({ about, filters, formats, answer });
}

export const settlements = list("settlements", {
  about: "Every contest, pot and side bet, with the dice that settled it. Newest first. A pot has a row for each loser, with its winner as the banker. After a shootout, those who were already out show their earlier dice.",
  newestFirst: true,
  filters: () => [
    between(),
    oneOf("Kind", "kind", ["contest", "pot", "side_bet"]),
    oneOf("Won by", "outcome", ["banker", "challenger", "push"]),
    oneOf("Game", "rules", Object.keys(GAMES)),
    amount("At least", "min_amount"),
    period(),
  ],
  columns: {
    "Time (UTC)": moment,
    Round: (row) => `${game(row.rules)}, ${row.round}`,
    Kind: (row) => [plain(row.kind), row.bet && muted(`seat ${row.seat} ${subject(row.on)}, ${odds(row.odds)}`)],
    Banker: (row) => [!row.bet && dice(row.banker_dice), " ", name(row.banker_name)],
    Challenger: (row) => [dice(row.challenger_dice), " ", name(row.challenger_name)],
    "Won by": (row) => (row.outcome === "push" ? "push" : name(row[`${row.outcome}_name`])),
    "#Amount": (row) => cash(row.amount),
  },
});

export const ledger = list("ledger", {
  about: "Every movement of cash. Newest first.",
  newestFirst: true,
  formats: ["csv", "hledger"],
  filters: () => [between(), field("Account", "account"), oneOf("Kind", "kind", KINDS), period()],
  columns: {
    "Time (UTC)": moment,
    Kind: (row) => plain(row.kind),
    From: (row) => account(row.from, row.from_name),
    To: (row) => account(row.to, row.to_name),
    "#Amount": (row) => cash(row.amount),
    By: (row) => name(row.actor_name),
    Memo: (row) => row.memo && name(row.memo),
  },
});

export const balances = list("balances", {
  about: "Each account that is not at zero. They add up to 0.",
  filters: () => [field("At the end of (UTC)", "as_of", { type: "date" })],
  columns: {
    Account: (row) => h("a", { href: `#ledger?account=${row.account}` }, account(row.account, row.name)),
    "#Balance": (row) => cash(row.balance),
  },
});

export const statement = list("statement", {
  about: "What the house and each player held, and what moved it.",
  filters: period,
  columns: {
    Party: (row) => name(row.name),
    "#Opening": (row) => cash(row.opening),
    Movements: (row) => Object.entries(row.by_kind).map(([kind, net]) => `${plain(kind)} ${signed(net)}`).join(", "),
    "#Closing": (row) => cash(row.closing),
  },
});

export const flows = list("flows", {
  about: "The net cash that went from one player to another, largest first.",
  filters: period,
  columns: {
    From: (row) => name(row.from_name),
    To: (row) => name(row.to_name),
    "#Transfers": (row) => cash(row.transfers),
    "#Contests": (row) => cash(row.contests),
    "#Net": (row) => cash(row.net),
  },
});

export const events = list("events", {
  about: "Every event of every stream. Newest first.",
  newestFirst: true,
  filters: () => [field("Type", "type"), field("Stream id", "stream"), field("Actor", "actor", { placeholder: "staff:NAME" }), period()],
  columns: {
    "#Position": (row) => row.position,
    "Time (UTC)": (row) => utc(row.time),
    Type: (row) => row.type,
    By: (row) => name(row.actor_name),
    Stream: (row) => h("a", { href: `#events?stream=${row.stream}` }, row.stream.slice(-6)),
    Data: (row) => h("code", {}, name(JSON.stringify(row.data))),
  },
});
