// The player's sign-in link, and the reminder to keep it.

import { actButton } from "../lib/act-form.js";
import { signInAddress } from "../lib/address.js";
import { fill, h, muted } from "../lib/dom.js";
import { button, copyable } from "../lib/forms.js";
import { patiently } from "../lib/fresh.js";
import { inBrowser } from "../lib/kept.js";
import { announce, withdraw } from "../lib/notices.js";
import { LINK_UNKEPT } from "../lib/session.js";
import { isSecretAtRisk, markAsSaved, secretOf } from "../sealed/secret.js";
import { LINK_LABEL, isInLink, sessionsOf } from "./sessions.js";

/**
 * A session that belongs to this device alone ends at sign-out, so a link then needs a session of its own.
 * @param {Player} me @param {Child} [below] Shown under the link, once there is one.
 */
export function signInLink(me, below) {
  const place = h("div", { class: "stack" });
  /** @param {string} token */
  const show = (token) => fill(place, copyable("Your sign-in link", signInAddress(token, secretOf(me.id))), below);
  /** @param {import("../lib/act-form.js").Send} send */
  async function make(send) {
    const { token } = await send("/v1/me/sessions", { device: LINK_LABEL }, { what: "your new sign-in link", token: me.token });
    show(token).prepend(muted("This link is shown only once. It works until you end it in your list of sessions."));
    place.querySelector("input").focus();
  }
  patiently(() => sessionsOf(me))
    .then((sessions) => (isInLink(sessions.find((it) => it.current)) ? show(me.token) : fill(place, actButton("Make a sign-in link", make, { quiet: true }))))
    .catch((error) => fill(place, h("p", { class: "refusal" }, error.message)));
  return [h("p", {}, "The link signs you in on any device, and whoever has it plays as you. It also carries your secret for sealed matches."), place];
}

/** @param {Player} me @param {boolean} open Whether there is room to show it at once. */
export function remindOfLink(me, open) {
  const [isNew, isAtRisk] = [inBrowser.get(LINK_UNKEPT) === me.id, isSecretAtRisk(me.id)];
  if (!isNew && !isAtRisk) return;
  function kept() {
    inBrowser.set(LINK_UNKEPT, null);
    markAsSaved(me.id);
    withdraw("link");
  }
  announce("link", "reminder", h("details", { open },
    h("summary", {}, isAtRisk ? "Save your sealed secret." : "Your password is a link. Keep it."),
    h("div", { class: "stack" },
      isNew && h("p", {}, "Without the link, a cleared browser loses this player for good."),
      isAtRisk && h("p", {}, "You have sealed a seat with a secret that is on this device only. If this browser's data is cleared, as Safari does after a week away, only a saved link brings the secret back."),
      signInLink(me, button("I have kept it", kept)))));
}
