// The columns of a settlement, in the desk's list and in a dispute's evidence.

import { dice } from "./dice.js";
import { muted, name } from "./dom.js";
import { cash, odds, plain, subject } from "./format.js";

/** Without a forfeit, one side has thrown. So has a pot's loser, unless a 4-5-6 came first. @param {Row} row */
const isForfeit = (row) => !row.bet && !row.challenger_dice && (!row.banker_dice || (row.kind === "pot" && [...row.banker_dice].sort().join("") !== "456"));

/** @type {Columns} */
export const SETTLEMENT_COLUMNS = {
  Kind: (row) => [plain(row.kind), isForfeit(row) && muted("by forfeit"), row.bet && muted(`seat ${row.seat} ${subject(row.on)}, ${odds(row.odds)}`)],
  Banker: (row) => [!row.bet && dice(row.banker_dice), " ", name(row.banker_name)],
  Challenger: (row) => [dice(row.challenger_dice), " ", name(row.challenger_name)],
  "Won by": (row) => (row.outcome === "push" ? "push" : name(row[`${row.outcome}_name`])),
  "#Amount": (row) => [cash(row.amount), row.multiple > 1 && muted(`${row.multiple} × ${cash(row.stake)}`)],
};
