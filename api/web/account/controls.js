// What a player can do with their own account.

import { commandButton, commandForm } from "../lib/command-form.js";
import { h } from "../lib/dom.js";
import { download } from "../lib/downloads.js";
import { field } from "../lib/fields.js";
import { isolated } from "../lib/format.js";
import { button } from "../lib/forms.js";
import { deletionForm } from "./deletion.js";
import { linkedProviders } from "./identities.js";
import { foldedSignInLink } from "./link.js";
import { sessionList } from "./session-list.js";
import { signPlayerOut } from "./sign-out.js";

/** @param {Player} me */
function renameForm({ id, token }) {
  /** @param {Row} values @param {import("../lib/command-form.js").Send} send */
  async function rename(values, send) {
    const { name } = await send(`/v1/players/${id}/name`, values, { what: `your change of name to ${isolated(values.name)}`, token });
    return `You are now ${isolated(name)}.`;
  }
  const box = field("New name", "name", { required: true, hint: "You can change it once a day." });
  return commandForm([box], { Rename: rename }, { quiet: true, clears: ["name"] });
}

/** @param {Player} me */
export const signInControls = (me) => [
  foldedSignInLink(me),
  h("h3", {}, "Sessions"),
  sessionList(me),
  linkedProviders(me),
  commandButton("Sign out", () => signPlayerOut(me), { quiet: true }),
];

/** @param {Player} me */
export const profileControls = (me) => [
  renameForm(me),
  button("Download my data", () => download(`/v1/players/${me.id}/export`, "ceelo-my-data.json", { token: me.token })),
  deletionForm(me),
];
