// A panel over the page. The browser keeps the focus inside it, and closes it on Escape.

import { h } from "./dom.js";
import { icon } from "./icons.js";

/** Returns the panel, still closed. @param {string} title @param {Child[]} content */
export function dialog(title, ...content) {
  const close = h("button", { class: "bare", "aria-label": "Close", onclick: () => element.close() }, icon("cross"));
  const element = h("dialog", { "aria-label": title, closedby: "any" },
    h("div", { class: "stack" }, h("div", { class: "spread" }, h("h2", {}, title), close), content));
  return document.body.appendChild(element);
}
