// What every page shares: the masthead, the notices, the footer, and a page that could not load.

import { remindOfLink } from "../account/link.js";
import { explainMissingSecret } from "../sealed/missing-secret.js";
import { here, onSite } from "./address.js";
import { callToTables } from "./call-up.js";
import { byId, fill, h, name, refill } from "./dom.js";
import { keepFresh } from "./fresh.js";
import { read } from "./http.js";
import { showCarriedNotice, tell } from "./notices.js";
import { settleLeftovers } from "./outcomes.js";
import { problemOf } from "./refusals.js";
import { keptToken } from "./session.js";
import { cash } from "./words.js";

const PAGES = { "/": "Lobby", "/rules": "Rules", "/audit": "Audit", "/docs": "API" };

/**
 * Shows who plays, and keeps their name and balance current, in `me` too.
 * @param {Player | null} me @param {{roomy?: boolean, onChange?: () => void}} options
 */
export function showPlayer(me, { roomy = false, onChange = () => {} } = {}) {
  if (!me) {
    if (keptToken("player")) tell("sign-in", "warning", h("p", {}, "You are signed out: the sign-in kept in this browser no longer works. Sign in again, or ask the operator for a new link."));
    return;
  }
  function draw() {
    refill(byId("purse"), name(me.name), " ", h("b", {}, `${cash(me.balance)} CC`));
    onChange();
  }
  draw();
  remindOfLink(me, roomy);
  explainMissingSecret(me);
  callToTables(me);
  keepFresh(() => read("/v1/me", { token: me.token }).then((fresh) => Object.assign(me, fresh)).then(draw), { on: /^Cash|Renamed/, seconds: 20, gap: 300 });
}

/** @param {Error} error */
function showFailure(error) {
  const missing = problemOf(error)?.status === 404;
  const nothing = here().startsWith("/tournaments/") ? "There is no tournament at this address." : "There is no match at this address, or it is private and needs its whole invite link.";
  const why = missing ? nothing : error.message;
  fill(document.querySelector("main"), h("section", { class: "card stack" },
    h("h1", {}, "No dice"), h("p", { class: "refusal", role: "alert" }, why), h("a", { href: onSite("/") }, "Go to the lobby")));
}

/** @param {() => unknown} start */
export async function page(start) {
  const links = Object.entries(PAGES).map(([path, label]) => h("a", { href: onSite(path), "aria-current": path === here() && "page" }, label));
  fill(
    byId("masthead"),
    h("a", { class: "brand", href: onSite("/") }, h("img", { src: onSite("/static/icon.svg"), alt: "", width: 26, height: 26 }), h("span", {}, "Ceelo")),
    h("nav", { "aria-label": "Pages" }, links),
    h("span", { id: "purse" }),
  ).after(h("div", { id: "notices", role: "status" }));
  document.body.append(h("footer", {}, "Ceelo Cash (CC) is virtual and has no real-world value."));
  showCarriedNotice();
  settleLeftovers();
  try {
    await start();
  } catch (error) {
    showFailure(error);
  }
}
