// The columns of the reports on two players, in the desk's lists and in a dispute's evidence. Only staff see them.

import { name } from "./dom.js";
import { cash } from "./format.js";
import { playerLink } from "./links.js";

/** @param {Row} row @param {string} side */
const party = (row, side) => (row[`${side}_bot`] ? name(row[`${side}_name`]) : playerLink(row[side], row[`${side}_name`]));

/** @type {Columns} */
export const FLOW_COLUMNS = {
  From: (row) => party(row, "from"),
  To: (row) => party(row, "to"),
  "#Transfers": (row) => cash(row.transfers),
  "#Contests": (row) => cash(row.contests),
  "#Tournaments": (row) => cash(row.tournaments),
  "#Earlier reversals": (row) => cash(row.earlier_reversals),
  "#Net": (row) => cash(row.net),
};

/** @param {number} player @param {number} other */
const each = (player, other) => `${cash(player)} : ${cash(other)}`;

/** In a cell with two figures, the player's comes before the other's. @type {Columns} */
export const PAIR_COLUMNS = {
  "Player : other": (row) => [playerLink(row.player, row.name), " : ", playerLink(row.other, row.other_name)],
  "#Matches": (row) => cash(row.matches),
  "#Wins": (row) => each(row.player_wins, row.other_wins),
  "#Left or absent": (row) => each(row.player_left, row.other_left),
  "#Rounds forfeited": (row) => each(row.player_forfeits, row.other_forfeits),
};
