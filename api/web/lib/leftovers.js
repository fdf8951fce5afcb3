// Acts that an earlier page sent, and whose outcome it never learned.

import { Unsettled, forget, isSafeToRepeat, isStillWanted, sendAgain, settle, unsettledActs } from "./acts.js";
import { reload, signInAddress, tableAddress } from "./address.js";
import { h, local } from "./dom.js";
import { adopt } from "./door.js";
import { copyable, form } from "./forms.js";
import { announce, tell, tellNextPage, withdraw } from "./notices.js";
import { keptTokens } from "./session.js";
import { capital } from "./words.js";

/** @typedef {import("./acts.js").Act} Act */

/** @param {Act} act @param {Row} reply */
async function showSuccess(act, reply) {
  const text = `${capital(act.what)} went through.`;
  if (reply.token && !act.holder && (await adopt(reply.token))) {
    tellNextPage(text);
    return reload();
  }
  const table = reply.match?.id && tableAddress(reply.match.id);
  tell(act.key, "success",
    h("p", {}, text, table && table !== location.pathname && [" ", h("a", { href: table }, "Go to the table")]),
    reply.token && copyable("Its sign-in link, shown once", signInAddress(reply.token)));
}

/** @param {Act} act @param {string | undefined} token @param {Promise<Row>} outcome */
const report = (act, token, outcome) =>
  outcome.then(
    (reply) => showSuccess(act, reply),
    (error) => (error instanceof Unsettled ? ask(act, token) : tell(act.key, "warning", h("p", {}, `${capital(act.what)} did not go through. ${error.message}`))),
  );

/** @param {Act} act @param {string | undefined} token */
function ask(act, token) {
  function drop() {
    forget(act);
    withdraw(act.key);
  }
  function again() {
    report(act, token, sendAgain(act, token));
  }
  const unknown = [`It is not known whether ${act.what}, of `, local(new Date(act.made).toISOString()), ", went through. "];
  if (isSafeToRepeat(act)) {
    const choice = form([], { "Send it again": again, "Forget it": drop }, { quiet: true });
    announce(act.key, "warning", h("p", {}, unknown, "Sending it again makes it happen, if it has not, and never twice."), choice);
  } else {
    announce(act.key, "warning", h("p", {}, unknown, "It is too old to send again safely. Look in the ledger."), form([], { "Forget it": drop }, { quiet: true }));
  }
}

export function settleLeftovers() {
  for (const token of [undefined, ...keptTokens()]) {
    for (const act of unsettledActs(token)) {
      if (isStillWanted(act)) report(act, token, settle(act, token, true));
      else ask(act, token);
    }
  }
}
