// The forms with which a signed-out visitor signs in. Each loads the same page again afterwards.

import { commandForm } from "../lib/command-form.js";
import { dialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { field } from "../lib/fields.js";
import { registrationForm } from "../lib/registration.js";
import { signIn } from "./link-sign-in.js";

/** @param {string} [value] */
export const linkForm = (value) =>
  commandForm([field("Sign-in link or code", "code", { value, required: true })], { "Sign in": ({ code }) => signIn(code) }, { quiet: true });

export const signInForms = () => [
  h("p", {}, "If you have played before, paste your sign-in link. A device that is signed in shows it under Account."),
  linkForm(),
  h("h2", {}, "No link?"),
  registrationForm({ "Start as a new player": null }),
];

/** Opens the forms over the page, so that a player at a table stays at it. */
export function signInButton() {
  function open() {
    const panel = dialog("Sign in", signInForms());
    panel.addEventListener("close", () => panel.remove());
    panel.showModal();
  }
  return h("button", { class: "quiet", "aria-haspopup": "dialog", onclick: open }, "Sign in");
}
