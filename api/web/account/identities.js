// The providers that are linked to a player, and the buttons that link one or remove a link.

import { commandButton, requireConfirmation } from "../lib/command-form.js";
import { fill, h, local, muted, name } from "../lib/dom.js";
import { isolated, sentences } from "../lib/format.js";
import { liveRows } from "../lib/live-lists.js";
import { withRetries } from "../lib/retry.js";
import { providerButtons, providerName, signInOptions } from "./providers.js";
import { identitiesOf, lockOutWarning, waysIn } from "./sessions.js";

/** @param {Player} me @param {Identity} identity @param {string} provider */
function row(me, identity, provider) {
  /** @param {import("../lib/command-form.js").Send} send */
  async function remove(send) {
    const warning = lockOutWarning(await waysIn(me), identity.id);
    requireConfirmation(sentences(`Remove the link to ${isolated(provider)}? That account will no longer sign you in, and for a while it cannot start a new player.`, warning));
    await send(`/v1/me/identities/${identity.id}/removal`, {}, { what: `your removal of the link to ${isolated(provider)}`, token: me.token });
  }
  return h("li", {}, h("div", {}, name(provider), muted("linked ", local(identity.linked))), commandButton("Remove", remove, { quiet: true }));
}

/** The section stays hidden if the server offers no provider and the player has linked none. @param {Player} me */
export function linkedProviders(me) {
  const section = h("div", { class: "stack", hidden: true });
  withRetries(() => Promise.all([signInOptions(), identitiesOf(me)])).then(([{ items }, linked]) => {
    section.hidden = !items.length && !linked.length;
    if (section.hidden) return;
    fill(section,
      h("h3", {}, "Linked providers"),
      muted("An account that you link signs you in on any device."),
      liveRows("identities", () => identitiesOf(me), (it) => row(me, it, providerName(items, it.issuer)), /^Identity/),
      providerButtons(items, { linkTo: me.id }, { quiet: true }));
  }, (error) => (fill(section, h("p", { class: "refusal" }, error.message)).hidden = false));
  return section;
}
