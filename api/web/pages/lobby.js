import { showAccount } from "../account/card.js";
import { whoPlays } from "../account/current-player.js";
import { signIn } from "../account/link-sign-in.js";
import { onSite } from "../lib/address.js";
import { dice } from "../lib/dice.js";
import { byId, fill, h, refill } from "../lib/dom.js";
import { page, showPlayer } from "../lib/frame.js";
import { patiently } from "../lib/fresh.js";
import { loadGames } from "../lib/games.js";
import { openLine } from "../lib/line.js";
import { holderOf } from "../lib/session.js";
import { cash } from "../lib/words.js";
import { showBlocks } from "../lobby/blocks.js";
import { showClaims } from "../lobby/claims.js";
import { hostingForm } from "../lobby/hosting.js";
import { showOwnMatches, showTables } from "../lobby/matches.js";
import { showRecord } from "../lobby/record.js";
import { showScoreboard } from "../lobby/scoreboard.js";
import { showTournaments, tournamentForm } from "../lobby/tournaments.js";
import { showWallet } from "../lobby/wallet.js";
import { door, waysToPlay } from "../lobby/welcome.js";

/** @param {Player} me */
function showOwn(me) {
  const { hosting, onWallet } = hostingForm(me);
  function onChange() {
    refill(byId("balance"), `Your wallet: ${cash(me.balance)} CC`);
    onWallet();
  }
  document.body.classList.add("signed-in");
  byId("hosting").append(hosting);
  byId("organising").append(tournamentForm(me));
  showPlayer(me, { roomy: true, onChange });
  showOwnMatches(me);
  showWallet(byId("wallet-parts"), me);
  showRecord(byId("record"), me);
  showClaims(byId("claims"), me);
  showBlocks(byId("blocks"), me);
  showAccount(byId("account-parts"), me);
  openLine(me);
}

addEventListener("hashchange", () => location.hash.startsWith("#code=") && location.reload());

page(async () => {
  fill(byId("bowl"), dice([4, 5, 6], true));
  const code = /^#code=(.+)/.exec(location.hash)?.[1];
  const [me] = await Promise.all([patiently(whoPlays), loadGames()]);
  if (code) history.replaceState(null, "", onSite("/"));
  // Their own link may bring the secret for sealed matches, which this browser may not have yet.
  const isAnothers = Boolean(me) && holderOf(code) !== me.id;
  const refusal = code && !isAnothers && (await patiently(() => signIn(code)).catch((error) => h("p", { class: "refusal" }, error.message)));
  fill(byId("door"), refusal || null, me ? waysToPlay(me, isAnothers && code) : door());
  if (me) showOwn(me);
  else showPlayer(null);
  showTables(me);
  showTournaments(byId("cups"), me);
  showScoreboard(byId("scoreboard"));
});
