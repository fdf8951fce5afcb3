// The guests of a table or a tournament, from the names that its host typed.

import { playerCalled } from "../lib/player-lookup.js";
import { FieldError } from "../lib/refusals.js";

/** @param {string | undefined} lines @param {number} most */
export async function guestsIn(lines = "", most) {
  const called = lines.split("\n").map((line) => line.trim()).filter(Boolean);
  if (called.length > most) throw new FieldError({ guests: `There is room for at most ${most} guests.` });
  return [...new Set(await Promise.all(called.map(async (name) => (await playerCalled(name, "guests")).id)))];
}
