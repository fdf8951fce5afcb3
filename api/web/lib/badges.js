// Badges that set a word or a sentence apart. None depends on colour alone.

import { h } from "./dom.js";

/** @param {Child} word @param {string} [tone] A class: `good`, `bad` or `doubt`. */
export const badge = (word, tone = "muted") => h("span", { class: `badge ${tone}` }, word);

export const staffOnly = () => badge("staff only", "internal");
