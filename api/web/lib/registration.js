// Registers a new player in this browser. A sign-in that works is never replaced without a warning.

import { providerButtons, signInOptions } from "../account/providers.js";
import { reload, signInAddress } from "./address.js";
import { commandForm } from "./command-form.js";
import { fill, h } from "./dom.js";
import { field } from "./fields.js";
import { isolated } from "./format.js";
import { tellNextPage } from "./notices.js";
import { FieldError, problemOf } from "./refusals.js";
import { withRetries } from "./retry.js";
import { adoptToken, dropDeadToken } from "./session.js";

/** @typedef {import("./command-form.js").Send} Send */
/** @typedef {((me: Player, send: Send) => Promise<Child | void>) | null} Next */

export const nameField = () => field("Your name", "name", { autocomplete: "nickname", required: true });

/** The field stays hidden until its `ask` shows it. That also returns the error to throw. @param {Attributes} [attributes] */
export function joinCodeField(attributes) {
  const box = field("Join code", "code", { required: true, autocapitalize: "none", spellcheck: "false", ...attributes });
  /** @param {string | undefined} refused What was typed, if anything. */
  function ask(refused) {
    box.hidden = false;
    box.control.focus();
    return new FieldError({ code: refused ? "That is not this server's join code." : "This server needs its join code. Ask whoever runs it." });
  }
  return Object.assign(box, { hidden: true, ask });
}

/**
 * The ways to become a player that this server offers.
 * @param {Record<string, Next>} buttons The buttons of the form that needs no identity provider.
 */
export function registrationForm(buttons) {
  const [place, anonymous] = [h("div", { class: "stack" }), anonymousForm(buttons)];
  withRetries(signInOptions).then(
    ({ items, registration }) => fill(place, registration === "open" && anonymous, providerButtons(items, {}, { quiet: registration === "open" })),
    () => fill(place, anonymous));
  return place;
}

/** Each button registers the player, and then calls its own function. @param {Record<string, Next>} buttons */
function anonymousForm(buttons) {
  const code = joinCodeField({ onkeydown });
  let pressed = "";
  /** Enter presses the button that was pressed before, which need not be the first. @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (event.key !== "Enter") return;
    event.preventDefault();
    if (!event.repeat) [...element.querySelectorAll("button")].find((it) => it.value === pressed).click();
  }
  /** @param {string} label */
  const pressing = (label) => (/** @type {Row} */ values, /** @type {Send} */ send) =>
    register(values, send, buttons[label]).catch((error) => {
      if (problemOf(error)?.code !== "join_code_required") throw error;
      pressed = label;
      throw code.ask(values.code);
    });
  const element = commandForm([nameField(), code], Object.fromEntries(Object.keys(buttons).map((label) => [label, pressing(label)])));
  return element;
}

/**
 * Registers a player, signs them in and calls `next`. Unless that opens another page, this one reloads.
 * @param {Row} values @param {Send} send @param {Next} next
 */
async function register(values, send, next) {
  dropDeadToken();
  const me = await send("/v1/players", values, { what: `your registration as ${isolated(values.name)}` });
  if (!adoptToken(me.token)) {
    tellNextPage(`Somebody signed in meanwhile, and stays signed in. Keep this link, which signs in as ${isolated(me.name)}: ${signInAddress(me.token)}`);
    return reload();
  }
  const elsewhere = await next?.(me, send).catch((error) => tellNextPage(`You are registered. ${error.message}`));
  return elsewhere || reload();
}
