// Finds the player whose name or id was typed into a form.

import { isolated } from "./format.js";
import { read, readIfThere } from "./http.js";
import { isId } from "./ids.js";
import { FieldError } from "./refusals.js";

/** @param {string} typed A whole name, or an id. @returns {Promise<{id: string, name: string} | undefined>} */
export async function findPlayer(typed) {
  if (isId(typed)) return readIfThere(`/v1/players/${typed}`);
  return typed.length > 200 ? undefined : (await read("/v1/players", { query: { name: typed } })).items[0];
}

/** @param {string} name @param {string} field The field in which the name was typed. */
export async function playerCalled(name, field) {
  const player = await findPlayer(name);
  if (!player) throw new FieldError({ [field]: isId(name) ? "No player has that id." : `No player is called “${isolated(name)}”.` });
  return player;
}
