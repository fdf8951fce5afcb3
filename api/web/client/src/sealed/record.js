// What a player last signed in a sealed match, and what may follow it.

import { NotSigned, falseTable } from "../errors.js";

/**
 * @typedef {object} Signed
 * @property {string} digest
 * @property {string | null} chains The other seats' chains, once they can no longer change.
 * @property {number} round
 * @property {string} action
 * @property {string} terms
 */

/** @param {Signed} signed */
const stageOf = ({ round, action }) => 2 * round + Number(action === "reveal");

/**
 * Throws NotSigned unless `next` repeats the last signature or comes later in the match. A revealed
 * link discloses all the links before it, so going back would leak the dice.
 * @param {Signed} last @param {Signed} next
 */
export function checkThatItFollows(last, next) {
  if (next.digest !== last.digest) throw falseTable("the match's terms are not those under which you sat down.");
  if (next.action === "sit" && last.action === "sit") return; // No link is revealed yet, and each sitting has its own chain.
  if (stageOf(next) < stageOf(last)) {
    throw falseTable(`it asks you to ${next.action} in round ${next.round}, after you signed to ${last.action} in round ${last.round}.`);
  }
  if (last.chains !== null && last.chains !== next.chains) throw falseTable("the other seats' seals are not those that you saw.");
  if (stageOf(next) > stageOf(last) || (next.action === last.action && next.terms === last.terms)) return;
  if (next.action === "reveal") throw falseTable(`it asks again for your share of round ${next.round}'s dice, with other bets.`);
  const detail = `You have already signed to ${last.action} ${last.terms} in round ${last.round}, and the server may have that signature. You can only send the same amount again.`;
  throw new NotSigned("already_signed", detail, Number(last.terms));
}
