// What the parts of the evidence share.

import { h, local, name, utc } from "../lib/dom.js";
import { playerLink } from "../lib/links.js";

/**
 * @typedef {object} Viewer
 * @property {boolean} isStaff
 * @property {string} timeHeading
 * @property {string} zone Follows a time within a sentence.
 * @property {(time: string) => Child} when
 * @property {(id: string, called: string) => Child} player
 *
 * @typedef {(dispute: Row, viewer: Viewer) => Child} Part Returns nothing if the evidence has no such part.
 */

/** @type {Viewer} */
export const STAFF = { isStaff: true, timeHeading: "Time (UTC)", zone: " UTC", when: utc, player: playerLink };
/** @type {Viewer} */
export const CLAIMANT = { isStaff: false, timeHeading: "Time", zone: "", when: (time) => local(time, "medium"), player: (_, called) => name(called) };

/** @param {Child} title @param {Child[]} children */
export const part = (title, ...children) => h("section", { class: "stack part" }, h("h4", {}, title), children);
