// The identity providers that this server offers, and the trip to one of them and back.

import { ROOT, leaveFor } from "../lib/address.js";
import { commandButton } from "../lib/command-form.js";
import { sendAuthRequest } from "../lib/commands.js";
import { h } from "../lib/dom.js";
import { read } from "../lib/http.js";
import { tabStore } from "../lib/storage.js";

const TRIP = "ceelo.provider-trip";

/**
 * @typedef {object} Trip
 * @property {string} [from] The address of the page to return to.
 * @property {string} [linkTo] The id of the player who is linking a provider. Without it, the trip is a sign-in.
 */

/** @type {Promise<{items: Provider[], registration: string}> | null} */
let options = null;

/** A page reads these once, unless the read fails. */
export function signInOptions() {
  options ??= read("/v1/providers").catch((error) => {
    options = null;
    throw error;
  });
  return options;
}

/** A provider that is no longer offered goes by its issuer. @param {Provider[]} providers @param {string} issuer */
export const providerName = (providers, issuer) => providers.find((it) => it.issuer === issuer)?.name ?? issuer;

/** @returns {Trip} */
export const currentTrip = () => JSON.parse(tabStore.get(TRIP)) ?? {};
export const endTrip = () => tabStore.set(TRIP, null);

/** Returns the lobby's address, unless the trip began at another page of this site. @param {Trip} trip */
export function returnAddress({ from }) {
  const lobby = `${location.origin}${ROOT}/`;
  const { href } = new URL(location.origin + (from?.startsWith("/") ? from : ROOT));
  return href.startsWith(lobby) ? href : lobby;
}

/** @param {Provider[]} providers @param {Trip} trip @param {import("../lib/forms.js").FormOptions} [formOptions] */
export function providerButtons(providers, trip, formOptions) {
  /** @param {string} issuer */
  async function begin(issuer) {
    const { url } = await sendAuthRequest("/browser/authorization", { issuer });
    tabStore.set(TRIP, JSON.stringify({ from: location.pathname + location.search, ...trip }));
    return leaveFor(url);
  }
  const buttons = providers.map(({ issuer, name }) => commandButton(`${trip.linkTo ? "Link" : "Sign in with"} ${name}`, () => begin(issuer), formOptions));
  return buttons.length > 0 && h("div", { class: "row providers" }, buttons);
}
