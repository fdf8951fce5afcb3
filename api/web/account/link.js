// The player's sign-in link, and the reminder to keep it.

import { signInAddress } from "../lib/address.js";
import { commandButton } from "../lib/command-form.js";
import { fill, h, muted } from "../lib/dom.js";
import { button, copyable } from "../lib/forms.js";
import { invalidate } from "../lib/refresh.js";
import { withRetries } from "../lib/retry.js";
import { LINK_UNSAVED } from "../lib/session.js";
import { browserStore } from "../lib/storage.js";
import { isSecretAtRisk, markAsSaved, secretOf } from "../sealed/secret.js";
import { LINK_LABEL, isInLink, sessionsOf } from "./sessions.js";

/**
 * A session that belongs to this device alone ends at sign-out, so a link then needs a session of its own.
 * @param {Player} me @param {Child} [below] Shown under the link, once there is one.
 */
function signInLink(me, below) {
  const place = h("div", { class: "stack" });
  /** @param {string} token */
  const show = (token) => fill(place, copyable("Your sign-in link", signInAddress(token, secretOf(me.id))), below);
  /** @param {import("../lib/command-form.js").Send} send */
  async function make(send) {
    const { token } = await send("/v1/me/sessions", { device: LINK_LABEL }, { what: "your new sign-in link", token: me.token });
    show(token).prepend(muted("This link is shown only once. It works until you end it in your list of sessions."));
    place.querySelector("input").focus();
  }
  withRetries(() => sessionsOf(me))
    .then((sessions) => (isInLink(sessions.find((it) => it.current)) ? show(me.token) : fill(place, commandButton("Make a sign-in link", make, { quiet: true }))))
    .catch((error) => fill(place, h("p", { class: "refusal" }, error.message)));
  return [h("p", {}, "The link signs you in on any device, and whoever has it plays as you. It also carries your secret for sealed matches."), place];
}

/** Returns why the player should save their link now, or null. @param {Player} me */
export function reasonToSaveLink(me) {
  if (isSecretAtRisk(me.id)) {
    return {
      summary: "Save your sealed secret.",
      detail: "You have sealed a seat with a secret that is on this device only. If this browser's data is cleared, as Safari does after a week away, only a saved link brings the secret back.",
    };
  }
  const isNew = browserStore.get(LINK_UNSAVED) === me.id;
  return isNew ? { summary: "Your password is a link. Keep it.", detail: "Without the link, a cleared browser loses this player for good." } : null;
}

/** The link is a secret, so it stays folded away until the player asks for it. @param {Player} me */
export function foldedSignInLink(me) {
  const reason = reasonToSaveLink(me);
  const reminder = h("p", {}, reason && [h("b", { class: "doubt" }, reason.summary), " ", reason.detail]);
  const confirmation = reason && button("I have kept it", markAsKept);
  const summary = h("summary", {}, "Show my sign-in link");
  const folded = h("details", {}, summary, h("div", { class: "stack" }, signInLink(me, confirmation)));
  function markAsKept() {
    browserStore.set(LINK_UNSAVED, null);
    markAsSaved(me.id);
    reminder.remove();
    confirmation.remove();
    folded.open = false;
    summary.focus();
    invalidate();
  }
  return [reason && reminder, folded];
}
