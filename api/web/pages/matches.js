import { byId } from "../lib/dom.js";
import { loadGames } from "../lib/games.js";
import { page, showVisitor } from "../lib/page.js";
import { showInvitations, showMatches, showTournaments, showUnfinishedMatches } from "../lobby/lists.js";

/** @param {Player} me */
function showOwn(me) {
  const ended = ["finished", "cancelled"].map((status) => ({ status, player: me.id }));
  showInvitations(byId("invitations"), me);
  showUnfinishedMatches(byId("own"), me);
  showMatches(byId("past"), me, { queries: ended, first: 3, none: "None yet." }, { on: /^Match(Finished|Cancelled)/ });
  showTournaments(byId("own-tournaments"), me, { queries: [{ player: me.id }], first: 3, none: "You have not entered one." });
}

page(async () => {
  const [me] = await Promise.all([showVisitor(), loadGames()]);
  if (me) showOwn(me);
  showMatches(byId("playing"), me, { queries: [{ status: "playing" }], first: 3, none: "No match is in play." });
  showMatches(byId("finished"), me, { queries: [{ status: "finished" }], first: 2, none: "No match has been finished yet." });
});
