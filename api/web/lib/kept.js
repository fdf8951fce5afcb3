// What the browser keeps between pages. A browser may be set to refuse it.

/** @param {() => Storage} open */
function shelf(open) {
  return {
    /** @param {string} key */
    get(key) {
      try {
        return open().getItem(key);
      } catch {
        return null;
      }
    },
    /** Null removes it. Gives whether the browser took it. @param {string} key @param {string | null} text */
    set(key, text) {
      try {
        if (text === null) open().removeItem(key);
        else open().setItem(key, text);
        return true;
      } catch {
        return false;
      }
    },
    /** Gives it once. @param {string} key */
    take(key) {
      const text = this.get(key);
      this.set(key, null);
      return text;
    },
    keys() {
      try {
        return Object.keys(open());
      } catch {
        return [];
      }
    },
  };
}

export const inBrowser = shelf(() => localStorage);
export const inTab = shelf(() => sessionStorage);

/** @param {string} key @param {string | null} text */
export function mustKeep(key, text) {
  if (!inBrowser.set(key, text)) throw new Error("This browser does not let the page store anything. Allow this site's data, and try again.");
}
