// Links from a row to the thing that it names.

import { deskAddress, replayAddress, tournamentAddress } from "./address.js";
import { h, name } from "./dom.js";
import { isId, shortId } from "./ids.js";

/** @param {string} id @param {Row} [moment] A `round` or a `version`. */
export const matchLink = (id, moment) => h("a", { href: replayAddress(id, moment), class: "unbroken" }, `match ${shortId(id)}`);

/** @param {string} id */
export const tournamentLink = (id) => h("a", { href: tournamentAddress(id), class: "unbroken" }, `tournament ${shortId(id)}`);

/** Links to a player's page at the desk. The house and the bots have no page. @param {string} id @param {string} called */
export const playerLink = (id, called) => (isId(id) ? h("a", { href: deskAddress(`players/${id}`) }, name(called)) : name(called));
