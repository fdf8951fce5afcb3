// The list of a player's sessions, each with a button that ends it.

import { commandButton, requireConfirmation } from "../lib/command-form.js";
import { h, local, muted, name } from "../lib/dom.js";
import { ERASED, isolated, sentences } from "../lib/format.js";
import { liveRows } from "../lib/live-lists.js";
import { markAsUnsaved } from "../sealed/secret.js";
import { providerName, signInOptions } from "./providers.js";
import { isInLink, lockOutWarning, sessionsOf, waysIn } from "./sessions.js";
import { signPlayerOut } from "./sign-out.js";

/** @type {Record<string, string>} */
const UNLABELLED = { registration: "First device and its link", replacement: "Replacement link" };

/** @param {Session} session */
const labelOf = ({ device, method }) => (device === "" ? ERASED : (device ?? UNLABELLED[method] ?? "Unnamed device"));

/** @param {Player} me @param {Session} session @param {import("../lib/command-form.js").Send} send */
async function end(me, session, send) {
  if (session.current) return signPlayerOut(me, true);
  const label = `“${isolated(labelOf(session))}”`;
  const effect = isInLink(session) ? "Its sign-in link stops working, and any device that shares it is signed out." : "That device is signed out.";
  requireConfirmation(sentences(`End ${label}?`, effect, lockOutWarning(await waysIn(me), session.id)));
  await send(`/v1/me/sessions/${session.id}/revocation`, {}, { what: `your ending of ${label}`, token: me.token });
  // That link may be the one that held the copy of the secret for sealed matches.
  if (isInLink(session)) markAsUnsaved(me.id);
}

/** @param {Player} me */
export function sessionList(me) {
  /** @type {Provider[]} */
  let providers = [];
  async function load() {
    providers = (await signInOptions()).items;
    return sessionsOf(me);
  }
  /** @param {Session} session */
  const row = (session) => h("li", {},
    h("div", {},
      name(labelOf(session)), session.current && [" · ", h("strong", {}, "this device")],
      muted(session.issuer && ["with ", name(providerName(providers, session.issuer)), ", "], "since ", local(session.started))),
    commandButton("End", (send) => end(me, session, send), { quiet: true }));
  return liveRows("sessions", load, row, /^(Session|Token)/);
}
