// Reports a command's outcome at the top of the page, because its form may be gone or on an earlier page.

import { finishDeletion } from "../account/after-deletion.js";
import { storedSecret } from "../sealed/secret.js";
import { reload, signInAddress, tableAddress, tournamentAddress } from "./address.js";
import { OutcomeUnknown, forgetCommand, isSafeToRepeat, isStillWanted, pendingCommands, sendAgain, sendUntilKnown } from "./commands.js";
import { h, local } from "./dom.js";
import { capital } from "./format.js";
import { copyable, form } from "./forms.js";
import { announce, tell, tellNextPage, withdraw } from "./notices.js";
import { adoptToken, holderOf, storedToken, storedTokens } from "./session.js";

/** @typedef {import("./commands.js").PendingCommand} PendingCommand */

/** @param {string} what @param {Row} reply */
export function tellSuccess(what, reply) {
  const [place, href] = reply.stages ? ["tournament", tournamentAddress(reply.id)] : ["table", reply.match?.id && tableAddress(reply.match.id)];
  const isOwnLink = reply.session && reply.id === holderOf(storedToken("player"));
  tell(what, "success",
    h("p", {}, `${capital(what)} went through.`, href && href !== location.pathname && [" ", h("a", { href }, `Go to the ${place}`)]),
    reply.token && copyable("Its sign-in link, shown once", signInAddress(reply.token, isOwnLink && storedSecret(reply.id))));
}

/** @param {string} what @param {Error} error @param {string | undefined} token */
export function tellFailure(what, error, token) {
  if (error instanceof OutcomeUnknown) askPlayer(error.pending, token);
  else tell(what, "warning", h("p", {}, `${capital(what)} did not go through. ${error.message}`));
}

/** @param {PendingCommand} pending @param {string | undefined} token @param {Promise<Row>} outcome */
async function report(pending, token, outcome) {
  try {
    const reply = await outcome;
    if (reply.deleted && reply.id === pending.holder) return await finishDeletion(reply);
    const isSignedIn = !pending.holder && adoptToken(reply.token);
    if (!isSignedIn) return tellSuccess(pending.what, reply);
    tellNextPage(`${capital(pending.what)} went through.`);
    reload();
  } catch (error) {
    tellFailure(pending.what, error, token);
  }
}

/** @param {PendingCommand} pending @param {string | undefined} token */
function askPlayer(pending, token) {
  function drop() {
    forgetCommand(pending);
    withdraw(pending.key);
  }
  function again() {
    if (isSafeToRepeat(pending)) report(pending, token, sendAgain(pending, token));
    else askPlayer(pending, token);
  }
  const advice = isSafeToRepeat(pending) ? "Sending it again from here makes it happen, if it has not, and never twice." : "It is too old to send again safely. Look in the ledger.";
  announce(pending.key, "warning",
    h("p", {}, `It is not known whether ${pending.what}, of `, local(new Date(pending.made).toISOString()), `, went through. ${advice}`),
    form([], { ...(isSafeToRepeat(pending) && { "Send it again": again }), "Forget it": drop }, { quiet: true }));
}

/** Takes over the commands that an earlier page sent, and whose outcome it never learned. */
export function resumePendingCommands() {
  for (const token of [undefined, ...storedTokens()]) {
    for (const pending of pendingCommands(token)) {
      if (isStillWanted(pending)) report(pending, token, sendUntilKnown(pending, token, true));
      else askPlayer(pending, token);
    }
  }
}
