// The commands that seat a player. Each seed is chosen after the commitment is seen.

import { invite, path } from "../lib/current-match.js";
import { seatingFields } from "../sealed/signing.js";

/** @typedef {import("../lib/command-form.js").Send} Send */

/** @param {Match} match @param {Player} me @param {Send} send */
export async function join(match, me, send) {
  const body = { ...(await seatingFields(match, me, invite)), invite };
  return send(`/v1/matches/${match.id}/join`, body, { what: "your joining of a table", token: me.token });
}

/** @param {Player} me @param {Send} send */
export const decline = (me, send) => send(`${path}/decline`, {}, { what: "your declining of an invitation", token: me.token });

/**
 * The command names the version, so the match starts only with the seats that the host saw.
 * @param {Match} match @param {Player} me @param {Send} send
 */
export const start = async (match, me, send) =>
  send(`${path}/start`, await seatingFields(match, me), { what: "the start of your match", token: me.token, version: match.version });
