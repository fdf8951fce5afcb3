// The operators' decisions that a player is under, in words.

import { h, written } from "./dom.js";
import { read } from "./http.js";

export const SANCTION_EVENTS = /^(Suspension|Ranking)Changed/;

const HEADLINES = { suspension: "You are suspended.", unranking: "You are off the rankings." };

/** @param {Player} me @returns {Promise<{kind: keyof typeof HEADLINES, time: string, text: () => Child}[]>} */
export async function readSanctions({ id, token }) {
  /** @type {Schemas["Profile"]} */
  const profile = await read(`/v1/players/${id}`, { token });
  const kinds = /** @type {(keyof typeof HEADLINES)[]} */ (Object.keys(HEADLINES));
  return kinds.filter((kind) => profile[kind]).map((kind) => ({
    kind,
    time: profile[kind].time,
    text: () => [h("b", {}, HEADLINES[kind]), " The operator's reason: “", written(profile[kind].memo), "”"],
  }));
}
