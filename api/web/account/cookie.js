// The copy of the player's token in an HttpOnly cookie. Safari deletes what scripts have stored
// after a week without a visit, but it keeps a cookie that the server has set.

import { sendAuthRequest } from "../lib/commands.js";
import { isTransient } from "../lib/refusals.js";
import { storeToken, storedToken } from "../lib/session.js";
import { browserStore } from "../lib/storage.js";

const RENEWAL = "ceelo.cookie-renewal";
const SIGNED_OUT = "ceelo.signed-out";
const RENEWAL_MILLISECONDS = 86_400_000;

/**
 * A server that refuses these requests, as at an address that is not its public one, has set no cookie.
 * @param {string} action @param {Row} body @param {number} tries
 */
const cookieRequest = (action, body, tries) =>
  sendAuthRequest(`/browser/${action}`, body, { tries }).catch((error) => (isTransient(error) ? Promise.reject(error) : {}));

/** A renewal becomes due however this ends, because the request may have overtaken one. */
export const forgetCookie = (tries = 1) => cookieRequest("remember", {}, tries).finally(() => browserStore.set(RENEWAL, null));

/**
 * Sets the cookie if that is due. After a failure, the next page tries again.
 * @param {string} token A player's token that works.
 */
export async function renewCookie(token) {
  const last = JSON.parse(browserStore.get(RENEWAL));
  const isFresh = last?.token === token && Math.abs(Date.now() - last.time) < RENEWAL_MILLISECONDS;
  if (isFresh || storedToken("player") !== token) return;
  browserStore.set(SIGNED_OUT, null);
  const isSet = await cookieRequest("remember", { token }, 1).then(() => true, () => false);
  // Another tab may have signed out while this request was on its way.
  if (storedToken("player") !== token) await forgetCookie().catch(() => {});
  else if (isSet) browserStore.set(RENEWAL, JSON.stringify({ token, time: Date.now() }));
}

/** Removes the stored token, and notes that the cookie must not bring it back. */
export function discardToken() {
  browserStore.set(SIGNED_OUT, "true");
  browserStore.set(RENEWAL, null);
  storeToken("player", null);
}

/** Stores the cookie's token, and returns whether there was one to store. */
export async function restoreToken() {
  if (browserStore.get(SIGNED_OUT)) {
    await forgetCookie().catch(() => {});
    return false;
  }
  const { token } = await cookieRequest("recall", {}, 1);
  if (!token || storedToken("player") || browserStore.get(SIGNED_OUT)) return false;
  storeToken("player", token);
  return true;
}
