// The members of staff, for the lists in which one is chosen.

import { patiently } from "../lib/fresh.js";
import { firstRows } from "../lib/http.js";
import { isolated } from "../lib/words.js";

const MOST_MEMBERS = 5000;

/** @type {Row[]} */
let members = [];
let ownId = "";

/** The desk must await this before it offers a choice. @param {Staff} staff */
export async function loadRoster({ id, token }) {
  members = (await patiently(() => firstRows("/v1/staff", { token }, MOST_MEMBERS))).items;
  ownId = id;
}

/** The options of a list to choose from. @param {(member: Row) => boolean} isOffered */
export const staffOptions = (isOffered) =>
  members.filter(isOffered).map(({ id, name, revoked }) => [id, `${isolated(name)}${id === ownId ? " (you)" : ""}${revoked ? " (revoked)" : ""}`]);
