// A vault in IndexedDB, which can check and write in one step for all tabs, and says when that is on disk.

import { CeeloError, Unusable } from "../errors.js";

/** @import { Signed } from "./record.js" */

const MAX_MATCHES = 1000;

/** The default vault in a browser. It keeps the records of the latest 1,000 matches. */
export class BrowserVault {
  /** @param {string} player @returns {Promise<string | undefined>} */
  secretOf(player) {
    return inTransaction("readonly", (store) => resultOf(store.get([player])));
  }

  /** @param {string} player @param {string} secret @returns {Promise<string>} */
  keepSecret(player, secret) {
    return inTransaction("readwrite", async (store) => {
      const stored = await resultOf(store.get([player]));
      // A secret has no `time`, so it is not in the index and is never pruned.
      if (!stored) store.put(secret, [player]);
      return stored ?? secret;
    });
  }

  /** @param {string} player @param {string} match @param {Signed} signed @param {(last: Signed, next: Signed) => void} check */
  record(player, match, signed, check) {
    return inTransaction("readwrite", async (store) => {
      const last = await resultOf(store.get([player, match]));
      if (last) check(last, signed);
      else if ((await resultOf(store.index("time").count())) >= MAX_MATCHES) {
        const [oldest] = await resultOf(store.index("time").getAllKeys(null, 1));
        store.delete(oldest);
      }
      store.put({ ...signed, time: Date.now() }, [player, match]);
    });
  }

  /** @param {string} player @param {string} match @returns {Promise<string | undefined>} */
  digestOf(player, match) {
    return inTransaction("readonly", async (store) => (await resultOf(store.get([player, match])))?.digest);
  }
}

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** Resolves once the transaction is committed. @template T @param {IDBTransactionMode} mode @param {(store: IDBObjectStore) => Promise<T>} work */
async function inTransaction(mode, work) {
  let database;
  try {
    const opening = indexedDB.open("ceelo", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("signed").createIndex("time", "time");
    database = await resultOf(opening);
    const transaction = database.transaction("signed", mode, { durability: "strict" });
    const committed = new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
    const [result] = await Promise.all([work(transaction.objectStore("signed")), committed]);
    return result;
  } catch (error) {
    throw error instanceof CeeloError ? error : new Unusable(`Cannot use IndexedDB as a vault: ${error}`, error);
  } finally {
    database?.close();
  }
}
