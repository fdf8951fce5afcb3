// What every page shares: the masthead, the news, the notices, and a page that could not load.

import { currentPlayer } from "../account/current-player.js";
import { signInButton } from "../account/sign-in-forms.js";
import { showNews } from "../news/news.js";
import { explainMissingSecret } from "../sealed/missing-secret.js";
import { here, onSite } from "./address.js";
import { connect } from "./connection.js";
import { byId, fill, h, name, refill } from "./dom.js";
import { cash } from "./format.js";
import { read } from "./http.js";
import { footer, masthead } from "./masthead.js";
import { showCarriedNotice, tell } from "./notices.js";
import { resumePendingCommands } from "./outcomes.js";
import { autoRefresh } from "./refresh.js";
import { problemOf } from "./refusals.js";
import { withRetries } from "./retry.js";
import { storedToken } from "./session.js";

/**
 * @typedef {object} VisitorOptions
 * @property {boolean} [hasSignInForm] The page has a form for signing in, so the masthead needs no button for that.
 * @property {(me: Player) => void} [onChange] Runs at once, and whenever the player's name or balance is read again.
 */

let isVisitorShown = false;

/**
 * Shows the signed-in player and their news. Their name and balance stay current, in `me` too.
 * @param {Player | null} me @param {VisitorOptions} options
 */
export function showPlayer(me, { hasSignInForm = false, onChange = () => {} } = {}) {
  isVisitorShown = true;
  document.body.classList.add(me ? "signed-in" : "signed-out");
  if (!me) {
    if (!hasSignInForm) byId("visitor").append(signInButton());
    if (storedToken("player")) tell("sign-in", "warning", h("p", {}, "You are signed out: the sign-in kept in this browser no longer works. Sign in again, or ask the operator for a new link."));
    return;
  }
  const purse = byId("visitor").appendChild(h("a", { id: "purse", class: "link", href: onSite("/wallet") }));
  function draw() {
    refill(purse, name(me.name), " ", h("b", {}, `${cash(me.balance)} CC`));
    onChange(me);
  }
  draw();
  showNews(me);
  explainMissingSecret(me);
  autoRefresh(() => read("/v1/me", { token: me.token }).then((fresh) => Object.assign(me, fresh)).then(draw), { on: /^Cash|Renamed/, seconds: 20, gap: 300 });
}

/**
 * Finds and shows the player, and follows their feed. A page that watches a match connects by itself instead.
 * @param {VisitorOptions} [options]
 */
export async function showVisitor(options) {
  const me = await withRetries(currentPlayer);
  showPlayer(me, options);
  if (me) connect(me);
  return me;
}

/** @param {Error} error */
function showFailure(error) {
  const missing = problemOf(error)?.status === 404;
  const nothing = here().startsWith("/tournaments/")
    ? "There is no tournament at this address."
    : "There is no match at this address, or it is private. A private match needs its whole invite link, or the sign-in of one of its players.";
  fill(document.querySelector("main"), h("section", { class: "card stack" },
    h("h1", {}, "No dice"),
    h("p", { class: "refusal", role: "alert" }, missing ? nothing : error.message),
    h("a", { class: "link", href: onSite("/") }, "Go to the lobby")));
  if (missing && !isVisitorShown) showVisitor();
}

/** @param {() => unknown} start */
export async function page(start) {
  const alerts = h("div", { id: "alerts" }, h("div", { id: "news-bar", role: "status", "aria-label": "Latest news" }), h("div", { id: "notices", role: "status" }));
  fill(byId("masthead"), masthead()).after(alerts);
  document.body.append(footer());
  showCarriedNotice();
  resumePendingCommands();
  try {
    await start();
  } catch (error) {
    showFailure(error);
  }
}
