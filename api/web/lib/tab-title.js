// The title of the browser's tab: the page's name, after a mark for the most urgent news.

let pageName = document.title;
let mark = "";

const draw = () => (document.title = mark ? `● ${mark} · ${pageName}` : pageName);

/** @param {string} name */
export function nameTab(name) {
  pageName = `${name} · Ceelo`;
  draw();
}

/** @param {string} text The empty string removes the mark. */
export function markTab(text) {
  mark = text;
  draw();
}
