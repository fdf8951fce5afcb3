// A part of a page that is read only when it is opened, and again each time.

import { fill, h, muted } from "./dom.js";
import { patiently } from "./fresh.js";

/** @param {string} title @param {() => Promise<Child>} load */
export function unfolding(title, load) {
  const content = h("div", { class: "stack" }, muted("Loading…"));
  let asked = 0;
  async function refresh() {
    if (!element.open) return;
    const nth = ++asked;
    const loaded = await patiently(load, 5).catch((error) => h("p", { class: "refusal" }, error.message));
    if (nth === asked) fill(content, loaded);
  }
  const element = h("details", { ontoggle: refresh }, h("summary", {}, title), content);
  return Object.assign(element, { refresh });
}
