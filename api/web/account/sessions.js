// A player's sessions and linked providers, which are their ways into their account.

import { firstRows } from "../lib/http.js";
import { signInOptions } from "./providers.js";

const MAX_ROWS = 1000;
/** The device label of a session that was made for a sign-in link. */
export const LINK_LABEL = "Sign-in link";

/** @param {Player} me @returns {Promise<Session[]>} */
export const sessionsOf = async ({ token }) => (await firstRows("/v1/me/sessions", { token }, MAX_ROWS)).items;

/** @param {Player} me @returns {Promise<Identity[]>} */
export const identitiesOf = async ({ token }) => (await firstRows("/v1/me/identities", { token }, MAX_ROWS)).items;

/** Whether the pages show this session's token as a sign-in link, which the player may have saved. @param {Session} session */
export const isInLink = ({ method, device }) => ["registration", "replacement"].includes(method) || device === LINK_LABEL;

/** Leaves out an identity whose provider this server no longer offers. @param {Player} me @returns {Promise<WaysIn>} */
export async function waysIn(me) {
  const [sessions, identities, { items }] = await Promise.all([sessionsOf(me), identitiesOf(me), signInOptions()]);
  return { sessions, identities: identities.filter(({ issuer }) => items.some((it) => it.issuer === issuer)) };
}

/**
 * Returns a warning if losing that session or identity leaves no way to sign in again.
 * @param {WaysIn} ways @param {string} [lostId]
 */
export function lockOutWarning({ sessions, identities }, lostId) {
  const remaining = sessions.filter(({ id }) => id !== lostId);
  if (remaining.some(isInLink) || identities.some(({ id }) => id !== lostId)) return null;
  if (!remaining.length) return "This is your last way in: afterwards you cannot come back as this player, unless an operator helps you.";
  return "You will have no way to sign in again, apart from the devices that stay signed in. Make a sign-in link first.";
}
