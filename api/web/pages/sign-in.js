// The page to which an identity provider returns.

import { currentPlayer } from "../account/current-player.js";
import { forgetAttempt, needsDetails, newAttempt, newPlayerForm, startSession, storedAttempt } from "../account/provider-sign-in.js";
import { currentTrip, endTrip, providerButtons, returnAddress, signInOptions } from "../account/providers.js";
import { leaveFor, onSite, parameters } from "../lib/address.js";
import { sendAuthRequest } from "../lib/commands.js";
import { byId, fill, h } from "../lib/dom.js";
import { tellNextPage } from "../lib/notices.js";
import { page } from "../lib/page.js";
import { problemOf } from "../lib/refusals.js";
import { withRetries } from "../lib/retry.js";

const { code, state, iss, error: providerError } = parameters();
// The code must not stay in the address bar or in the tab's history.
history.replaceState(null, "", onSite("/sign-in"));

const trip = currentTrip();
const wayBack = () => h("a", { class: "link", href: returnAddress(trip), onclick: forgetAttempt }, "Go back");

function finish() {
  forgetAttempt();
  endTrip();
  return leaveFor(returnAddress(trip), { replace: true });
}

/** @param {Error} error */
async function showFailure(error) {
  forgetAttempt();
  const refusal = h("p", { class: "refusal", role: "alert" }, error.message);
  fill(byId("step"), refusal, wayBack());
  const { items } = await withRetries(signInOptions);
  if (items.length) refusal.after(providerButtons(items, { from: onSite("/"), ...trip }));
}

/** @returns {Promise<string>} */
async function fetchIdToken() {
  // The provider's own description is not shown, because anybody can write one into an address.
  if (providerError === "access_denied") throw new Error("You cancelled at the provider, or it refused you. Nothing has changed here.");
  if (providerError) throw new Error("The provider could not sign you in. Try again later.");
  if (!code || !state) throw new Error("No sign-in is under way in this tab.");
  try {
    return (await sendAuthRequest("/browser/id-token", { code, state, iss })).id_token;
  } catch (error) {
    if (problemOf(error)?.code !== "sign_in_failed") throw error;
    throw new Error("This sign-in has expired, was used already, or was not started in this browser. Start again.", { cause: error });
  }
}

/** @param {Player | null} me */
async function linkProvider(me) {
  if (me?.id !== trip.linkTo) throw new Error("Nothing was linked, because the player who asked for it is no longer signed in here.");
  await sendAuthRequest("/v1/me/identities", { id_token: await fetchIdToken() }, { token: me.token, tries: Infinity });
  tellNextPage("The provider is linked. You can now sign in with it on any device.");
  return finish();
}

async function signIn() {
  const attempt = (!code && !providerError && storedAttempt()) || newAttempt(await fetchIdToken());
  try {
    await startSession(attempt);
  } catch (error) {
    if (!needsDetails(error)) throw error;
    fill(byId("step"), newPlayerForm(attempt.body.id_token, problemOf(error).code === "join_code_required", finish, showFailure), wayBack());
    return byId("step").querySelector("input").focus();
  }
  return finish();
}

page(async () => {
  if (trip.linkTo) fill(byId("title"), "Link a provider");
  const me = await withRetries(currentPlayer);
  await (trip.linkTo ? linkProvider(me) : signIn()).catch(showFailure);
});
