// Draws the news: a bar with the most urgent item, and a button that opens the whole list.

import { dialog } from "../lib/dialog.js";
import { byId, fill, h, muted } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { kindOf } from "./kinds.js";
import { notificationSwitch } from "./notifications.js";

/** @typedef {import("./kinds.js").Item} Item */
/** @typedef {(items: Item[]) => void} Dismiss */

/** @param {Item} item @param {Dismiss} dismiss */
function itemRow(item, dismiss) {
  const { isUrgent, canBeDismissed } = kindOf(item);
  const onclick = canBeDismissed && (() => dismiss([item]));
  return h("div", { class: `news ${isUrgent ? "urgent" : item.kind}` },
    h("p", {}, item.text()),
    item.button?.() ?? h("a", { class: "link", href: item.href, onclick }, item.label),
    canBeDismissed && h("button", { class: "bare", "aria-label": "Dismiss", onclick }, icon("cross")));
}

/**
 * Returns a function that fills the container. It does so only on a change, so that the focus and a
 * press that is under way survive a refresh.
 * @param {HTMLElement} container @param {(item: Item) => Child} drawItem @param {() => HTMLElement} nextFocus
 */
function rowsIn(container, drawItem, nextFocus) {
  let drawn = "[]";
  return (/** @type {Item[]} */ items) => {
    const wanted = JSON.stringify(items.map((item) => [item.id, h("p", {}, item.text()).textContent]));
    if (wanted === drawn) return;
    drawn = wanted;
    const hadFocus = container.contains(document.activeElement);
    fill(container, items.map(drawItem));
    if (hadFocus) nextFocus().focus();
  };
}

/** Returns the function that draws the items. The most urgent must come first. @param {Dismiss} dismiss */
export function newsView(dismiss) {
  /** @type {Item[]} */
  let dismissible = [];
  const list = h("ul", { id: "news-list" });
  const nothing = muted("Nothing new. Your turns, invitations, rulings and payments will show here.");
  const dismissAll = h("button", { class: "quiet", hidden: true, onclick: () => dismiss(dismissible) }, "Dismiss all");
  const panel = dialog("News", list, nothing, dismissAll, h("div", { class: "case" }, notificationSwitch()));
  const count = h("span", { id: "news-count" });
  const bell = h("button", { class: "bare", "aria-haspopup": "dialog", onclick: () => panel.showModal() }, icon("bell"), h("span", { class: "unseen" }, "News "), count);
  byId("visitor").append(bell);

  const drawBar = rowsIn(byId("news-bar"), (item) => itemRow(item, dismiss), () => bell);
  const drawList = rowsIn(list, (item) => h("li", {}, itemRow(item, dismiss)), () => panel.querySelector("button"));
  const isAtTable = document.body.classList.contains("at-table");

  return (/** @type {Item[]} */ items) => {
    dismissible = items.filter((item) => kindOf(item).canBeDismissed);
    drawBar(items.filter((item) => kindOf(item).isUrgent || !isAtTable).slice(0, 1));
    drawList(items);
    fill(count, items.length || null);
    [list.hidden, nothing.hidden, dismissAll.hidden] = [!items.length, items.length > 0, dismissible.length < 2];
  };
}
