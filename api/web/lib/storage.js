// localStorage and sessionStorage, without the exceptions of a browser that is set to refuse them.

import { ROOT } from "./address.js";

/** Servers under two paths of one site share its storage, so each key begins with the path. @param {string} key */
export const storageKey = (key) => (ROOT ? `${ROOT} ${key}` : key);

/** @param {() => Storage} open */
function safeStore(open) {
  return {
    /** @param {string} key */
    get(key) {
      try {
        return open().getItem(storageKey(key));
      } catch {
        return null;
      }
    },
    /** Null removes the key. Returns whether the browser allowed the change. @param {string} key @param {string | null} text */
    set(key, text) {
      try {
        if (text === null) open().removeItem(storageKey(key));
        else open().setItem(storageKey(key), text);
        return true;
      } catch {
        return false;
      }
    },
    /** Returns the value, and removes it. @param {string} key */
    take(key) {
      const text = this.get(key);
      this.set(key, null);
      return text;
    },
    keys() {
      try {
        const prefix = storageKey("");
        return Object.keys(open()).filter((key) => key.startsWith(prefix)).map((key) => key.slice(prefix.length));
      } catch {
        return [];
      }
    },
  };
}

export const browserStore = safeStore(() => localStorage);
export const tabStore = safeStore(() => sessionStorage);

/** @param {string} key @param {string | null} text */
export function storeOrThrow(key, text) {
  if (!browserStore.set(key, text)) throw new Error("This browser does not let the page store anything. Allow this site's data, and try again.");
}
