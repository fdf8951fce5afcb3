// Signing the player out of this browser.

import { reload } from "../lib/address.js";
import { requireConfirmation } from "../lib/command-form.js";
import { sendAuthRequest } from "../lib/commands.js";
import { isolated, sentences } from "../lib/format.js";
import { tellNextPage } from "../lib/notices.js";
import { problemOf } from "../lib/refusals.js";
import { LINK_UNSAVED } from "../lib/session.js";
import { browserStore } from "../lib/storage.js";
import { isSecretAtRisk } from "../sealed/secret.js";
import { discardToken, forgetCookie } from "./cookie.js";
import { isInLink, lockOutWarning, waysIn } from "./sessions.js";

const TRIES = 4;
const SECRET_AT_RISK = "Your secret for sealed matches is in this browser only. Unless you save your sign-in link from here first, no other device can play a seat that you sealed.";

/** @param {Error} error */
const stillSignedIn = (error) => Promise.reject(new Error(`You are still signed in. ${error.message}`));

/** Ends the session whose token this is. @param {string} session @param {string} token */
export async function endOwnSession(session, token) {
  try {
    await sendAuthRequest(`/v1/me/sessions/${session}/revocation`, {}, { token, tries: TRIES });
  } catch (error) {
    if (problemOf(error)?.status !== 401) tellNextPage("The server did not confirm that this device's session has ended. You can end it under Account, wherever you are signed in.");
  }
}

/**
 * Works out what a sign-out would cost. `carryOut` then does it, and leaves the page as it is.
 * @param {Player} me @param {boolean} endsLink Whether to end the session even if a saved link may hold its token.
 */
async function planSignOut(me, endsLink = false) {
  const ways = await waysIn(me).catch(stillSignedIn);
  const session = ways.sessions.find((it) => it.current);
  const endsSession = endsLink || !isInLink(session);
  const needsLink = !ways.identities.length && `Only ${isolated(me.name)}'s own sign-in link can bring that player back.`;
  const warning = sentences(
    endsLink && isInLink(session) && "The sign-in link that holds this session stops working.",
    lockOutWarning(ways, endsSession ? session.id : undefined) ?? needsLink,
    !endsSession && browserStore.get(LINK_UNSAVED) === me.id && "You have not said that you kept that link.",
    isSecretAtRisk(me.id) && SECRET_AT_RISK);

  async function carryOut() {
    // The cookie goes first. If it outlasted the sign-out, an eviction of storage would sign the player in again.
    await forgetCookie(TRIES).catch(stillSignedIn);
    discardToken();
    if (endsSession) await endOwnSession(session.id, me.token);
  }
  return { warning, carryOut };
}

/** @param {Player} me @param {boolean} [endsLink] */
export async function signPlayerOut(me, endsLink) {
  const { warning, carryOut } = await planSignOut(me, endsLink);
  requireConfirmation(sentences("This signs you out in every tab.", warning, "Sign out?"));
  await carryOut();
  return reload();
}

/**
 * Asks before one player's sign-in replaces another's, and returns the function that signs the first out.
 * @param {Player} present @param {Player} next
 */
export async function confirmSwitch(present, next) {
  const { warning, carryOut } = await planSignOut(present);
  requireConfirmation(sentences(`This signs ${isolated(present.name)} out, and ${isolated(next.name)} in.`, warning, "Go on?"));
  return carryOut;
}
