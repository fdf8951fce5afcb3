// The notices at the top of the page. Each topic has one notice at a time.

import { byId, fill, h, refill } from "./dom.js";
import { tabStore } from "./storage.js";

const CARRIED = "ceelo.notice";

/** @type {Map<string, HTMLElement>} */
const shown = new Map();

/** @param {string} topic @param {string} kind */
function placeFor(topic, kind) {
  if (!shown.has(topic)) shown.set(topic, byId("notices").appendChild(h("div")));
  return Object.assign(shown.get(topic), { className: `notice ${kind}` });
}

/**
 * Shows a warning until it is withdrawn. It has no button, so its text takes the focus, for a keyboard to scroll to it.
 * @param {string} topic @param {string} text
 */
export const warn = (topic, text) => refill(placeFor(topic, "warning"), h("p", { tabindex: 0 }, text));

/** @param {string} topic @param {string} kind @param {Child[]} children */
export const announce = (topic, kind, ...children) => fill(placeFor(topic, kind), children);

/** Shows a notice until the user dismisses it. @param {string} topic @param {string} kind @param {Child[]} children */
export const tell = (topic, kind, ...children) =>
  announce(topic, kind, children, h("button", { class: "quiet", onclick: () => withdraw(topic) }, "OK"));

/** @param {string} topic */
export function withdraw(topic) {
  shown.get(topic)?.remove();
  shown.delete(topic);
}

/** @param {string} text */
export function tellNextPage(text) {
  const earlier = tabStore.get(CARRIED) ?? "";
  if (!earlier.includes(text)) tabStore.set(CARRIED, `${earlier} ${text}`.trim());
}

export function showCarriedNotice() {
  const text = tabStore.take(CARRIED);
  if (text) tell("carried", "", h("p", {}, text));
}
