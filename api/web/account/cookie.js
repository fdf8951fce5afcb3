// The copy of the player's token in an HttpOnly cookie. Safari deletes what scripts have stored
// after a week without a visit, but it keeps a cookie that the server has set.

import { exchange } from "../lib/acts.js";
import { inBrowser } from "../lib/kept.js";
import { isPassing } from "../lib/refusals.js";
import { keepToken, keptToken } from "../lib/session.js";

const RENEWAL = "ceelo.cookie-renewal";
const SIGNED_OUT = "ceelo.signed-out";
const RENEWAL_MILLISECONDS = 86_400_000;

/** A server that refuses these requests, as at an address that is not its public one, has set no cookie. @param {string} action @param {Row} body @param {number} tries */
const cookieRequest = (action, body, tries) =>
  exchange(`/browser/${action}`, body, { tries }).catch((error) => (isPassing(error) ? Promise.reject(error) : {}));

/** A renewal becomes due however this ends, because the request may have overtaken one. */
export const forgetCookie = (tries = 1) => cookieRequest("remember", {}, tries).finally(() => inBrowser.set(RENEWAL, null));

/** Sets the cookie if that is due. After a failure, the next page tries again. @param {string} token A player's, which works. */
export async function renewCookie(token) {
  const last = JSON.parse(inBrowser.get(RENEWAL));
  const isFresh = last?.token === token && Math.abs(Date.now() - last.time) < RENEWAL_MILLISECONDS;
  if (isFresh || keptToken("player") !== token) return;
  inBrowser.set(SIGNED_OUT, null);
  const isSet = await cookieRequest("remember", { token }, 1).then(() => true, () => false);
  // Another tab may have signed out while this request was on its way.
  if (keptToken("player") !== token) await forgetCookie().catch(() => {});
  else if (isSet) inBrowser.set(RENEWAL, JSON.stringify({ token, time: Date.now() }));
}

/** Removes the stored token, and notes that the cookie must not bring it back. */
export function discardToken() {
  inBrowser.set(SIGNED_OUT, "true");
  inBrowser.set(RENEWAL, null);
  keepToken("player", null);
}

/** Stores the cookie's token, and returns whether there was one to store. */
export async function restoreToken() {
  if (inBrowser.get(SIGNED_OUT)) {
    await forgetCookie().catch(() => {});
    return false;
  }
  const { token } = await cookieRequest("recall", {}, 1);
  if (!token || keptToken("player") || inBrowser.get(SIGNED_OUT)) return false;
  keepToken("player", token);
  return true;
}
