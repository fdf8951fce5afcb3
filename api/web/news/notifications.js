// The browser's own notifications, for a player who has asked for them.
//
// A service worker shows them, because a phone does not let a page do that. Nothing is pushed from
// the server, so they come only while a page of the site is open.

import { onSite } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { field, showFault } from "../lib/fields.js";
import { browserStore } from "../lib/storage.js";
import { kindOf } from "./kinds.js";

/** @typedef {import("./kinds.js").Item} Item */

const WANTED = "ceelo.notifications";
const WORKER = onSite("/static/news/notification-worker.js");

const isSupported = () => "serviceWorker" in navigator && "Notification" in window;
const isOn = () => isSupported() && Notification.permission === "granted" && browserStore.get(WANTED) === "true";

/**
 * Shows a notification for each new item, and closes those of the items that have ended.
 * @param {Item[]} added @param {Item[]} ended
 */
export async function notify(added, ended) {
  if (!isOn() || !(added.length || ended.length)) return;
  const { active, waiting, installing } = await navigator.serviceWorker.register(WORKER);
  (active ?? waiting ?? installing).postMessage({
    show: added.map((item) => ({ tag: item.id, title: `Ceelo: ${kindOf(item).mark}`, body: h("p", {}, item.text()).textContent, href: item.href })),
    close: ended.map((item) => item.id),
  });
}

export function notificationSwitch() {
  if (!isSupported()) return h("p", { class: "muted" }, "This browser cannot show notifications for this site, so watch the tab's title.");
  const hint = "The browser tells you of news while a page of this site is open in the background.";
  const box = field("Notify me", "notify", { type: "checkbox", checked: isOn(), hint, onchange });
  const control = /** @type {HTMLInputElement} */ (box.control);
  async function onchange() {
    const isAllowed = control.checked && (await Notification.requestPermission()) === "granted";
    if (control.checked && !isAllowed) showFault(control, "The browser does not allow them. You can change that in its settings for this site.");
    control.checked = isAllowed;
    browserStore.set(WANTED, isAllowed ? "true" : null);
  }
  return box;
}
