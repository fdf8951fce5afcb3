// The layout of a dispute's page and a player's: what there is to read, beside what can be done.

import { h } from "../lib/dom.js";

/** @param {string} title @param {Child[]} children */
export const card = (title, ...children) => h("section", { class: "card stack" }, h("h3", {}, title), children);

/**
 * On a narrow screen the side column comes after the main one, which can be long, so a button skips to it.
 * @param {Child} main @param {Child} side @param {string} skipLabel
 */
export function twoColumns(main, side, skipLabel) {
  const sideColumn = h("div", { class: "stack side", tabindex: -1 }, side);
  function onclick() {
    sideColumn.focus({ preventScroll: true });
    sideColumn.scrollIntoView();
  }
  return [
    h("button", { class: "quiet skip", onclick }, skipLabel),
    h("div", { class: "columns page" }, h("div", { class: "stack" }, main), sideColumn),
  ];
}
