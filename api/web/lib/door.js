// Becoming a player in this browser. A sign-in that works is never replaced without a warning.

import { adoptSecret, isSecret, secretOf } from "../sealed/secret.js";
import { actForm, confirmed } from "./act-form.js";
import { reload, signInAddress } from "./address.js";
import { h } from "./dom.js";
import { field } from "./fields.js";
import { button, copyable } from "./forms.js";
import { inBrowser } from "./kept.js";
import { announce, tellNextPage, withdraw } from "./notices.js";
import { Mistake, problemOf } from "./refusals.js";
import { LINK_UNKEPT, adopt, dropDeadToken, identify, keepToken, keptToken } from "./session.js";
import { isolated } from "./words.js";

/** @typedef {import("./act-form.js").Send} Send */
/** @typedef {((me: Player, send: Send) => Promise<Child | void>) | null} Next */

/** Each button registers, and then does its own. The box for a join code shows once the server asks for one. @param {Record<string, Next>} buttons */
export function registrationForm(buttons) {
  const code = Object.assign(field("Join code", "code", { required: true, autocapitalize: "none", spellcheck: "false", onkeydown }), { hidden: true });
  let pressed = "";
  /** Enter goes on with the button that they chose, which need not be the first. @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (event.key !== "Enter") return;
    event.preventDefault();
    if (!event.repeat) [...element.querySelectorAll("button")].find((it) => it.value === pressed).click();
  }
  /** @param {string} label */
  const pressing = (label) => (/** @type {Row} */ values, /** @type {Send} */ send) =>
    register(values, send, buttons[label]).catch((error) => {
      if (problemOf(error)?.code !== "join_code_required") throw error;
      [code.hidden, pressed] = [false, label];
      code.control.focus();
      throw new Mistake({ code: values.code ? "That is not this server's join code." : "This server needs its join code. Ask whoever runs it." });
    });
  const boxes = [field("Your name", "name", { autocomplete: "nickname", required: true }), code];
  const element = actForm(boxes, Object.fromEntries(Object.keys(buttons).map((label) => [label, pressing(label)])));
  return element;
}

/** Goes on as the new player. Unless `next` leads elsewhere, the page loads again for them. @param {Row} values @param {Send} send @param {Next} next */
async function register(values, send, next) {
  dropDeadToken();
  const me = await send("/v1/players", values, { what: `your registration as ${isolated(values.name)}` });
  if (!adopt(me.token)) {
    tellNextPage(`Somebody signed in meanwhile, and stays signed in. Keep this link, which signs in as ${isolated(me.name)}: ${signInAddress(me.token)}`);
    return reload();
  }
  const elsewhere = await next?.(me, send).catch((error) => tellNextPage(`You are registered. ${error.message}`));
  return elsewhere || reload();
}

/** Takes the code, or the whole link that holds it. @param {string} code */
export async function signIn(code) {
  const [token, secret] = code.split("#code=").at(-1).trim().split("&secret=");
  const player = (secret === undefined || isSecret(secret)) && (await identify("player", token));
  if (!player) throw new Mistake({ code: "That sign-in link is not complete, or has been replaced by a newer one." });
  const present = await identify("player", keptToken("player"));
  if (present && present.id !== player.id) {
    const [old, next] = [present.name, player.name].map(isolated);
    confirmed(`This signs ${old} out, and ${next} in. Only ${old}'s own sign-in link can bring that player back. Go on?`);
  }
  if (secret) adoptSecret(player.id, secret);
  keepToken("player", player.token);
  return reload();
}

/** @param {Player} me */
export const signInLink = (me) => [
  h("p", {}, "This link signs you in on any device, and whoever has it plays as you. Without it, a cleared browser loses this player for good."),
  copyable("Your sign-in link", signInAddress(me.token, secretOf(me.id))),
];

/** @param {Player} me @param {boolean} open Whether there is room to show it at once. */
export function remindOfLink(me, open) {
  if (inBrowser.get(LINK_UNKEPT) !== me.id) return;
  function kept() {
    inBrowser.set(LINK_UNKEPT, null);
    withdraw("link");
  }
  announce("link", "reminder", h("details", { open },
    h("summary", {}, "Your password is a link. Keep it."),
    h("div", { class: "stack" }, signInLink(me), button("I have kept it", kept))));
}
