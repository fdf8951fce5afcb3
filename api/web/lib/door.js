// Becoming a player in this browser.

import { command, playerToken, read } from "./client.js";
import { field } from "./forms.js";

export const nameField = () => field("Your name", "name", { autocomplete: "nickname" });

export async function register(name = "") {
  const me = await command("/v1/players", { name });
  playerToken.set(me.token);
  return me;
}

/** Takes the code, or the whole link that holds it. */
export async function signIn(code = "") {
  const token = code.split("#code=").at(-1).trim();
  await read("/v1/me", { token });
  playerToken.set(token);
}
