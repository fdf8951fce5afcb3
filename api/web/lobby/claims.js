// The player's disputes, with their rulings.

import { replayAddress } from "../lib/address.js";
import { byId, h, local, muted, name } from "../lib/dom.js";
import { firstRows } from "../lib/http.js";
import { liveList, sheet } from "../lib/sheet.js";
import { cash } from "../lib/words.js";

/** @type {Columns} */
const COLUMNS = {
  About: (it) => [h("a", { href: replayAddress(it.match, { round: it.round }) }, `Round ${it.round}`), muted(local(it.opened))],
  Status: (it) => it.status,
  Ruling: (it) => it.note && [name(it.note), it.compensation > 0 && ` (${cash(it.compensation)} CC paid)`],
};

/** @param {Player} me */
export function showClaims({ token }) {
  /** @param {Row[]} rows */
  function draw(rows) {
    byId("disputes").hidden = !rows.length;
    return sheet(COLUMNS, rows);
  }
  liveList(byId("claims"), { first: 20, load: (count) => firstRows("/v1/disputes", { token }, count), draw }, { on: /^Dispute/, seconds: 600 });
}
