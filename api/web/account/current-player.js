// Finds the player who is signed in, from the browser's storage or else from the cookie.

import { signedIn, storedToken } from "../lib/session.js";
import { noteIfSecretIsMissing } from "../sealed/missing-secret.js";
import { forgetCookie, renewCookie, restoreToken } from "./cookie.js";

/** @returns {Promise<Player | null>} */
export async function currentPlayer() {
  if (!storedToken("player") && (await restoreToken())) noteIfSecretIsMissing(storedToken("player"), "cookie");
  const token = storedToken("player");
  const me = await signedIn("player");
  if (me) renewCookie(me.token);
  else if (token && token === storedToken("player")) await forgetCookie().catch(() => {});
  return me;
}
