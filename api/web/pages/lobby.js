import { parameters } from "../lib/address.js";
import { dice } from "../lib/dice.js";
import { byId, fill, h, refill } from "../lib/dom.js";
import { signIn } from "../lib/door.js";
import { page, showPlayer } from "../lib/frame.js";
import { patiently } from "../lib/fresh.js";
import { openLine } from "../lib/line.js";
import { whoPlays } from "../lib/session.js";
import { cash } from "../lib/words.js";
import { showClaims } from "../lobby/claims.js";
import { hostingForm } from "../lobby/hosting.js";
import { showOwnMatches, showTables } from "../lobby/matches.js";
import { showRecord } from "../lobby/record.js";
import { showScoreboard } from "../lobby/scoreboard.js";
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
  showPlayer(me, { roomy: true, onChange });
  showOwnMatches(me);
  showWallet(byId("wallet-parts"), me);
  showRecord(byId("record"), me);
  showClaims(byId("claims"), me);
  openLine(me);
}

addEventListener("hashchange", () => location.hash.startsWith("#code=") && location.reload());

page(async () => {
  fill(byId("bowl"), dice([4, 5, 6], true));
  const { code } = parameters(location.hash.slice(1));
  const me = await patiently(whoPlays);
  if (code) history.replaceState(null, "", "/");
  const refusal = code && !me && (await patiently(() => signIn(code)).catch((error) => h("p", { class: "refusal" }, error.message)));
  fill(byId("door"), me ? waysToPlay(me, code !== me.token && code) : [refusal || null, door()]);
  if (me) showOwn(me);
  else showPlayer(null);
  showTables(me);
  showScoreboard(byId("scoreboard"));
});
