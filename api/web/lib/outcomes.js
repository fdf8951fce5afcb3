// What came of an act, told at the top of the page: its form may be gone, or on an earlier page.

import { finishDeletion } from "../account/farewell.js";
import { keptSecret } from "../sealed/secret.js";
import { Unsettled, forget, isSafeToRepeat, isStillWanted, sendAgain, settle, unsettledActs } from "./acts.js";
import { reload, signInAddress, tableAddress, tournamentAddress } from "./address.js";
import { h, local } from "./dom.js";
import { copyable, form } from "./forms.js";
import { announce, tell, tellNextPage, withdraw } from "./notices.js";
import { adopt, holderOf, keptToken, keptTokens } from "./session.js";
import { capital } from "./words.js";

/** @typedef {import("./acts.js").Act} Act */

/** @param {string} what @param {Row} reply */
export function tellSuccess(what, reply) {
  const [place, href] = reply.stages ? ["tournament", tournamentAddress(reply.id)] : ["table", reply.match?.id && tableAddress(reply.match.id)];
  const isOwnLink = reply.session && reply.id === holderOf(keptToken("player"));
  tell(what, "success",
    h("p", {}, `${capital(what)} went through.`, href && href !== location.pathname && [" ", h("a", { href }, `Go to the ${place}`)]),
    reply.token && copyable("Its sign-in link, shown once", signInAddress(reply.token, isOwnLink && keptSecret(reply.id))));
}

/** @param {string} what @param {Error} error @param {string | undefined} token */
export function tellFailure(what, error, token) {
  if (error instanceof Unsettled) ask(error.act, token);
  else tell(what, "warning", h("p", {}, `${capital(what)} did not go through. ${error.message}`));
}

/** @param {Act} act @param {string | undefined} token @param {Promise<Row>} outcome */
async function report(act, token, outcome) {
  try {
    const reply = await outcome;
    if (reply.deleted && reply.id === act.holder) return await finishDeletion(reply);
    const isSignedIn = !act.holder && adopt(reply.token);
    if (!isSignedIn) return tellSuccess(act.what, reply);
    tellNextPage(`${capital(act.what)} went through.`);
    reload();
  } catch (error) {
    tellFailure(act.what, error, token);
  }
}

/** @param {Act} act @param {string | undefined} token */
function ask(act, token) {
  function drop() {
    forget(act);
    withdraw(act.key);
  }
  function again() {
    if (isSafeToRepeat(act)) report(act, token, sendAgain(act, token));
    else ask(act, token);
  }
  const advice = isSafeToRepeat(act) ? "Sending it again from here makes it happen, if it has not, and never twice." : "It is too old to send again safely. Look in the ledger.";
  announce(act.key, "warning",
    h("p", {}, `It is not known whether ${act.what}, of `, local(new Date(act.made).toISOString()), `, went through. ${advice}`),
    form([], { ...(isSafeToRepeat(act) && { "Send it again": again }), "Forget it": drop }, { quiet: true }));
}

/** Those that an earlier page sent, and never learned the outcome of. */
export function settleLeftovers() {
  for (const token of [undefined, ...keptTokens()]) {
    for (const act of unsettledActs(token)) {
      if (isStillWanted(act)) report(act, token, settle(act, token, true));
      else ask(act, token);
    }
  }
}
