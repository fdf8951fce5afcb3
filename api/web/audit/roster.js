// The members of staff, for the lists in which one is chosen.

import { isolated } from "../lib/format.js";
import { firstRows } from "../lib/http.js";
import { withRetries } from "../lib/retry.js";

const MAX_MEMBERS = 5000;

/** @type {Row[]} */
let members = [];
let ownId = "";

/** The desk must await this before it offers a choice. @param {Staff} staff */
export async function loadRoster({ id, token }) {
  members = (await withRetries(() => firstRows("/v1/staff", { token }, MAX_MEMBERS))).items;
  ownId = id;
}

/** The options of a list to choose from. @param {(member: Row) => boolean} isOffered */
export const staffOptions = (isOffered) =>
  members.filter(isOffered).map(({ id, name, revoked }) => [id, `${isolated(name)}${id === ownId ? " (you)" : ""}${revoked ? " (revoked)" : ""}`]);
