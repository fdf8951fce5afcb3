// Builds elements. Children are only ever nodes or text, so users' text stays text.

import { ERASED } from "./format.js";
import { now } from "./time.js";

/**
 * @template {Element} E
 * @param {E} element @param {Attributes} attributes @param {Child[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** @param {Child} child @returns {(Node | string)[]} */
function flattened(child) {
  if (Array.isArray(child)) return child.flatMap(flattened);
  if (child == null || child === false) return [];
  return [typeof child === "number" ? String(child) : child];
}

/**
 * @template {Element} E
 * @param {E} element @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...flattened(children));
  return element;
}

/**
 * Fills only on a change, so that the focus and a selection survive a refresh. A child's listeners are not compared.
 * @param {Element} element @param {Child[]} children
 */
export function refill(element, ...children) {
  const fresh = h("div", {}, children);
  if (fresh.innerHTML === element.innerHTML) return;
  const focused = element.querySelector("a:focus")?.getAttribute("href");
  fill(element, [...fresh.childNodes]);
  if (focused) [...element.querySelectorAll("a")].find((link) => link.getAttribute("href") === focused)?.focus({ preventScroll: true });
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag @param {Attributes} attributes @param {Child[]} children
 */
export const h = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {string} id */
export const byId = (id) => document.getElementById(id);

/** @param {Child[]} children */
export const muted = (...children) => h("p", { class: "muted" }, children);

/** Isolates a name, so that right-to-left text cannot reorder what stands beside it. @param {string} text */
export const name = (text) => h("bdi", {}, text);

/** A text that somebody typed. The API gives an erased one as the empty string. @param {string | null | undefined} text */
export const written = (text) => (text === "" ? h("i", { class: "muted" }, ERASED) : text && name(text));

/** @param {{name: string}[]} seats */
export const names = (seats, beforeLast = ", ") =>
  seats.map((seat, n) => [n > 0 && (n === seats.length - 1 ? beforeLast : ", "), name(seat.name)]);

/** One of the server's sentences, with no line break inside a throw. @param {string} says */
export const sentence = (says) => says.split(/(\d-\d-\d)/).map((part, n) => (n % 2 ? h("span", { class: "unbroken" }, part) : part));

/** @param {string} time */
export const utc = (time) => h("time", { datetime: time }, `${time.slice(0, 10)} ${time.slice(11, 19)}`);

/** A deadline in this device's zone. The date is left out if it is today's. @param {string} time */
export function deadline(time) {
  const isToday = new Date(time).toDateString() === new Date(now()).toDateString();
  return isToday ? h("time", { datetime: time, dir: "auto" }, new Date(time).toLocaleTimeString()) : local(time);
}

/** A time in this device's zone and language, with the year. @param {string} time @param {"short" | "medium"} timeStyle */
export const local = (time, timeStyle = "short") =>
  h("time", { datetime: time, dir: "auto" }, new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle }));
