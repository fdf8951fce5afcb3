// The commands that seat a player. Each seed is chosen after the commitment is seen.

import { random } from "../client/src/bytes.js";
import { mayJoinUnseen } from "../client/src/sealed/signer.js";
import { read } from "../lib/http.js";
import { invite, path } from "../lib/match.js";
import { problemOf } from "../lib/refusals.js";
import { sitting } from "../sealed/signing.js";

/** @typedef {import("../lib/act-form.js").Send} Send */

/** @param {Match} match @param {Player} me @param {Send} send */
export async function join(match, me, send) {
  const body = { ...(await sitting(match, me, invite)), invite };
  return send(`/v1/matches/${match.id}/join`, body, { what: "your joining of a table", token: me.token });
}

/** @param {Player} me @param {Send} send */
export const decline = (me, send) => send(`${path}/decline`, {}, { what: "your declining of an invitation", token: me.token });

/** Only with the seats that were seen. @param {Match} match @param {Player} me @param {Send} send */
export const start = async (match, me, send) =>
  send(`${path}/start`, await sitting(match, me), { what: "the start of your match", token: me.token, version: match.version });

/** Gives the id of the new match. @param {Match} ended @param {Player} me @param {Send} send @returns {Promise<string>} */
export async function rematch(ended, me, send) {
  try {
    return (await send(`${path}/rematch`, { seed: random() }, { what: "your rematch", token: me.token })).match.id;
  } catch (error) {
    const problem = problemOf(error);
    if (!problem?.match) throw error;
    if (problem.code !== "bad_signature") return problem.match; // you are already seated there
    // It is open and needs your seal.
    const next = await read(`/v1/matches/${problem.match}`, { token: me.token });
    if (mayJoinUnseen(next, ended)) await join(next, me, send);
    return next.id;
  }
}
