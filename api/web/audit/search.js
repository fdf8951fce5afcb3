// Finding a player by a part of their name, or anything by its id.

import { dataTable } from "../lib/data-table.js";
import { h, muted, name, names } from "../lib/dom.js";
import { field } from "../lib/fields.js";
import { readIfThere } from "../lib/http.js";
import { idIn } from "../lib/ids.js";
import { matchLink, playerLink, tournamentLink } from "../lib/links.js";
import { pagedTable } from "./paged-table.js";

/** @type {Columns} */
const COLUMNS = {
  Player: (player) => playerLink(player.id, player.name),
  Formerly: (player) => names(player.former_names.map((/** @type {string} */ it) => ({ name: it }))),
  Id: (player) => h("code", {}, player.id),
};

/** How to show each thing that has an id, by its route. @type {Record<string, (found: Row) => Child>} */
const BY_ID = {
  players: (player) => dataTable(COLUMNS, [player], true),
  disputes: (it) => h("p", {}, "That is the id of ", h("a", { href: `#disputes/${it.id}` }, "a dispute of ", name(it.claimant_name)), "."),
  matches: (it) => h("p", {}, "That is the id of ", matchLink(it.id), "."),
  tournaments: (it) => h("p", {}, "That is the id of ", tournamentLink(it.id), "."),
};

/** @param {string} id @param {string} token */
async function findById(id, token) {
  for (const [route, show] of Object.entries(BY_ID)) {
    const found = await readIfThere(`/v1/${route}/${id}`, { token });
    if (found) return show(found);
  }
  return muted("No player, dispute, match or tournament has that id.");
}

/** @type {import("./query-view.js").QueryView} */
export const players = {
  about: "Find a player by any part of a present or former name. The id of a player, a dispute, a match or a tournament works too, and so does a link that has one.",
  verb: "Find",
  filters: () => [field("Name or id", "q")],
  answer(reading) {
    const id = idIn(reading.query.q ?? "");
    return id ? findById(id, reading.token) : pagedTable("/v1/players", reading, { columns: COLUMNS, none: "Nobody has or had such a name." });
  },
};
