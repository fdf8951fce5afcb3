// Finds the player who is signed in, from the browser's storage or else from the cookie.

import { keptToken, signedIn } from "../lib/session.js";
import { noteIfSecretIsMissing } from "../sealed/missing-secret.js";
import { forgetCookie, renewCookie, restoreToken } from "./cookie.js";

/** @returns {Promise<Player | null>} */
export async function whoPlays() {
  if (!keptToken("player") && (await restoreToken())) noteIfSecretIsMissing(keptToken("player"), "cookie");
  const token = keptToken("player");
  const me = await signedIn("player");
  if (me) renewCookie(me.token);
  else if (token && token === keptToken("player")) await forgetCookie().catch(() => {});
  return me;
}
