import { currentPlayer } from "../account/current-player.js";
import { signIn } from "../account/link-sign-in.js";
import { linkForm } from "../account/sign-in-forms.js";
import { leaveFor, onSite } from "../lib/address.js";
import { connect } from "../lib/connection.js";
import { dice } from "../lib/dice.js";
import { byId, fill, h } from "../lib/dom.js";
import { games, loadGames } from "../lib/games.js";
import { page, showPlayer } from "../lib/page.js";
import { registrationForm } from "../lib/registration.js";
import { withRetries } from "../lib/retry.js";
import { holderOf } from "../lib/session.js";
import { showMatches, showTournaments } from "../lobby/lists.js";
import { movedAddress } from "../lobby/moved-addresses.js";
import { BOT_TURN_SECONDS, affordable, playBots, suggestedOptions } from "../lobby/new-match.js";
import { playForm } from "../lobby/play-form.js";

/**
 * Signs in with the link in the address, if there is one. Returns why that was not done.
 * @param {Player | null} me @returns {Promise<Child>}
 */
async function followSignInLink(me) {
  const code = /^#code=(.+)/.exec(location.hash)?.[1];
  if (!code) return null;
  history.replaceState(null, "", onSite("/"));
  if (me && holderOf(code) !== me.id) {
    return [h("p", { class: "refusal" }, "The link that you opened is not that of the player who is signed in here."), linkForm(code)];
  }
  // The player's own link may bring the secret for sealed matches, which this browser may not have yet.
  try {
    await withRetries(() => signIn(code));
    return null;
  } catch (error) {
    return h("p", { class: "refusal" }, error.message);
  }
}

/** @param {Player} me @param {import("../lib/command-form.js").Send} send */
async function playFirstBot(me, send) {
  const options = await affordable(me, { ...suggestedOptions(games[0]), bots: 1, turn_seconds: BOT_TURN_SECONDS });
  return playBots(me, options, send);
}

const registration = () => [
  registrationForm({ "Play a bot": playFirstBot, "Just register": null }),
  h("details", {}, h("summary", {}, "I have played before"), linkForm()),
];

addEventListener("hashchange", () => (location.hash.startsWith("#code=") || movedAddress()) && location.reload());

page(async () => {
  if (movedAddress()) return leaveFor(movedAddress(), { replace: true });
  const [me] = await Promise.all([withRetries(currentPlayer), loadGames()]);
  fill(byId("link-refusal"), await followSignInLink(me));
  showPlayer(me, { hasSignInForm: true });
  if (me) {
    byId("hosting").append(playForm(me));
    connect(me);
  } else {
    fill(byId("bowl"), dice([4, 5, 6], true));
    fill(byId("sign-in-forms"), registration());
  }
  showMatches(byId("open"), me, { queries: [{ status: "open" }], first: 5, none: "No table is open." });
  showTournaments(byId("tournaments"), me, { queries: [{ status: "open" }], first: 3, none: "No tournament is open." });
});
