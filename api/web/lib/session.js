// Who is signed in. A browser has one player and one member of staff, and every tab shows the same.

import { reload } from "./address.js";
import { read } from "./http.js";
import { tellNextPage } from "./notices.js";
import { problemOf } from "./refusals.js";
import { browserStore, storageKey, storeOrThrow } from "./storage.js";

/** @typedef {"player" | "staff"} Role */
const ROUTES = { player: "/v1/me", staff: "/v1/staff/me" };
// This storage key holds the id of a new player who has not said that they saved their sign-in link.
export const LINK_UNSAVED = "ceelo.link-unkept";

/** The tokens for which this page was drawn. @type {Map<Role, string | null>} */
const drawnFor = new Map();

/** @param {Role} role */
export const storedToken = (role) => browserStore.get(`ceelo.${role}`);
/** @param {Role} role @param {string | null} token */
export const storeToken = (role, token) => storeOrThrow(`ceelo.${role}`, token);
export const storedTokens = () => [storedToken("player"), storedToken("staff")].filter(Boolean);

/** A token begins with its holder's id. @param {string} [token] */
export const holderOf = (token) => token?.split(".")[0] ?? "";

/** Whether somebody has signed in or out since this page was drawn. */
export const isOutdated = () => [...drawnFor].some(([role, token]) => storedToken(role) !== token);

export function reloadAsChanged() {
  tellNextPage("The sign-in has changed since this page was opened, so it has loaded again.");
  return reload();
}

addEventListener("storage", ({ key }) => [null, storageKey("ceelo.player"), storageKey("ceelo.staff")].includes(key) && isOutdated() && reloadAsChanged());
// Back can show a page as it was left, with no script run again.
addEventListener("pageshow", (event) => event.persisted && isOutdated() && reload());

/**
 * Returns the token's holder together with the token, or null if the token does not work.
 * @param {Role} role @param {string | null} token
 */
export async function identify(role, token) {
  try {
    return token ? { ...(await read(ROUTES[role], { token })), token } : null;
  } catch (error) {
    if ([401, 403].includes(problemOf(error)?.status)) return null;
    throw error;
  }
}

/** @param {Role} role */
export function signedIn(role) {
  drawnFor.set(role, storedToken(role));
  return identify(role, drawnFor.get(role));
}

/** @returns {Promise<Staff | null>} */
export const currentStaff = () => signedIn("staff");

/** Removes a token that this page found invalid, so that it does not block a new player's sign-in. */
export function dropDeadToken() {
  if (isOutdated()) return;
  storeToken("player", null);
  drawnFor.set("player", null);
}

/**
 * Signs a new player in, unless somebody else is signed in. This is synchronous, so no reload can lose the token.
 * @param {string} token
 */
export function adoptToken(token) {
  if (![null, token].includes(storedToken("player"))) return false;
  storeToken("player", token);
  browserStore.set(LINK_UNSAVED, holderOf(token));
  return true;
}

export function signStaffOut() {
  storeToken("staff", null);
  return reload();
}
