// What this browser last signed in each sealed match, and what may follow it. It is kept in
// IndexedDB, which can check and write in one step for all tabs, and says when that is on disk.

import { cash } from "../lib/words.js";

const MOST_MATCHES = 1000;

/**
 * @typedef {object} Signed
 * @property {string} digest
 * @property {string | null} chains Of the other seats, once they can no longer change.
 * @property {number} round @property {string} action @property {string} terms
 */

/** The page would not sign, and sent nothing. */
export class NotSigned extends Error {}

/** @param {string} why */
export const falseTable = (why) => new NotSigned(`Nothing was signed, since the server is at fault: ${why}`);

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
const resultOf = (request) =>
  new Promise((give, fail) => {
    request.onsuccess = () => give(request.result);
    request.onerror = () => fail(request.error);
  });

export function openRecords() {
  const opening = indexedDB.open("ceelo", 1);
  opening.onupgradeneeded = () => opening.result.createObjectStore("signed").createIndex("time", "time");
  return resultOf(opening);
}

/** On disk when it returns, unless it may not follow what was signed before. @param {string} player @param {string} match @param {Signed} signed */
export async function record(player, match, signed) {
  const records = await openRecords();
  try {
    const writing = records.transaction("signed", "readwrite", { durability: "strict" });
    const isWritten = new Promise((give) => ([writing.oncomplete, writing.onabort] = [() => give(true), () => give(false)]));
    const store = writing.objectStore("signed");
    const last = await resultOf(store.get([player, match]));
    if (last) checkThatItFollows(last, signed);
    else if ((await resultOf(store.count())) >= MOST_MATCHES) store.delete((await resultOf(store.index("time").openKeyCursor())).primaryKey);
    store.put({ ...signed, time: Date.now() }, [player, match]);
    if (!(await isWritten)) throw new NotSigned("Nothing was signed, since this browser could not store a record of it. Is its disk full?");
  } finally {
    records.close();
  }
}

/** @param {Signed} signed */
const stageOf = ({ round, action }) => 2 * round + Number(action === "reveal");

/** A link gives away all before it. So what is signed only ever moves on, or is repeated. @param {Signed} last @param {Signed} next */
function checkThatItFollows(last, next) {
  if (next.digest !== last.digest) throw falseTable("the match's terms are not those under which you sat down.");
  if (next.action === "sit" && last.action === "sit") return; // no link is out, and each sitting has a chain of its own
  if (stageOf(next) < stageOf(last)) {
    throw falseTable(`it asks you to ${next.action} in round ${next.round}, after you signed to ${last.action} in round ${last.round}.`);
  }
  if (last.chains !== null && last.chains !== next.chains) throw falseTable("the other seats' seals are not those that you saw.");
  if (stageOf(next) > stageOf(last) || (next.action === last.action && next.terms === last.terms)) return;
  if (next.action === "reveal") throw falseTable(`it asks again for your share of round ${next.round}'s dice, with other bets.`);
  throw new NotSigned(`You have signed for ${cash(Number(last.terms))} CC in this round, and the server may hold that signature. Only that amount can be sent again.`);
}
