// Signing in with a link. The device gets a session of its own, and does not keep the link's token.

import { is32Bytes } from "../client/src/bytes.js";
import { reload } from "../lib/address.js";
import { sendAuthRequest } from "../lib/commands.js";
import { FieldError, problemOf } from "../lib/refusals.js";
import { identify, storeToken, storedToken } from "../lib/session.js";
import { adoptSecret } from "../sealed/secret.js";
import { deviceLabel } from "./device.js";
import { confirmSwitch } from "./sign-out.js";

/**
 * If the server will start no more sessions for the player, the link's own token still signs them in.
 * @param {Player} player @returns {Promise<string>}
 */
async function deviceToken({ token }) {
  try {
    return (await sendAuthRequest("/v1/me/sessions", { device: deviceLabel() }, { token, tries: Infinity })).token;
  } catch (error) {
    if (problemOf(error)?.code === "limit_reached") return token;
    throw error;
  }
}

/** Takes the code, or the whole link that holds it. @param {string} code */
export async function signIn(code) {
  const [token, secret] = code.split("#code=").at(-1).trim().split("&secret=");
  const player = (secret === undefined || is32Bytes(secret)) && (await identify("player", token));
  if (!player) throw new FieldError({ code: "That sign-in link is not complete, or has been ended or replaced by a newer one." });
  const before = storedToken("player");
  const present = await identify("player", before);
  const signPresentOut = present && present.id !== player.id && (await confirmSwitch(present, player));
  if (secret) adoptSecret(player.id, secret);
  if (present?.id === player.id) return reload();
  const own = await deviceToken(player);
  if (storedToken("player") !== before) throw new Error("The sign-in has changed in another tab. Open the link again.");
  if (signPresentOut) await signPresentOut();
  storeToken("player", own);
  return reload();
}
