import { whoPlays } from "../account/current-player.js";
import { here, tournamentAddress } from "../lib/address.js";
import { cancellationForm } from "../lib/cancelling.js";
import { TOURNAMENT_EVENTS, cupTerms } from "../lib/cups.js";
import { byId, fill, h, name, refill, written } from "../lib/dom.js";
import { copyable } from "../lib/forms.js";
import { page, showPlayer } from "../lib/frame.js";
import { keepFresh, patiently } from "../lib/fresh.js";
import { loadGames } from "../lib/games.js";
import { read } from "../lib/http.js";
import { openLine } from "../lib/line.js";
import { warn, withdraw } from "../lib/notices.js";
import { whoAudits } from "../lib/session.js";
import { nameTab } from "../lib/tab-title.js";
import { ERASED, count, isolated } from "../lib/words.js";
import { bracket } from "../tournament/bracket.js";
import { disputeForm } from "../tournament/dispute.js";
import { controls, part, standing } from "../tournament/standing.js";

const WATCHING_SECONDS = 3; // it is not in the feed of somebody who only watches
const path = `/v1/tournaments/${here().split("/")[2]}`;

page(async () => {
  const [me, staff] = await patiently(() => Promise.all([whoPlays(), whoAudits(), loadGames()]));
  /** @returns {Promise<Tournament>} */
  const load = () => read(path, { token: me?.token });
  let shown = await patiently(load);
  /** @type {string | null} */
  let drawnFor = null;

  /** A slow reply may be older than what is shown. @param {Tournament} cup */
  function show(cup) {
    if (cup.version < shown.version) return;
    shown = cup;
    nameTab(isolated(cup.title || ERASED));
    refill(byId("title"), written(cup.title));
    refill(byId("terms"), cupTerms(cup));
    refill(byId("standing"), standing(cup, me));
    if (part(cup, me) !== drawnFor) fill(byId("actions"), controls(cup, me, show));
    drawnFor = part(cup, me);
    refill(byId("entered"), cup.status === "open" ? `Entrants: ${cup.entrants.length} of ${cup.options.places}` : "Entrants");
    refill(byId("entrants"), cup.entrants.map((it) => h("li", {}, name(it.name), it.player === cup.host && " (host)")));
    refill(byId("bracket"), bracket(cup, me));
    byId("stages").hidden = !cup.stages.length;
    if (cup.ended) byId("for-operators").hidden = true;
  }

  fill(byId("check-in"), count(shown.options.check_in_seconds, "second"));
  fill(byId("if-absent"), shown.revision < 2 ? "you are out" : "the clock throws for you");
  fill(byId("for-operators"), cancellationForm("tournament", path, staff, show));
  fill(byId("dispute"), disputeForm(shown.id, me, staff));
  fill(byId("commitment"), shown.commitment);
  fill(byId("link"), copyable("Its link", location.origin + tournamentAddress(shown.id)));
  show(shown);
  showPlayer(me);
  if (me) openLine(me);
  keepFresh(() => load().then(show), {
    on: TOURNAMENT_EVENTS,
    seconds: WATCHING_SECONDS,
    gap: 300,
    isWanted: () => !shown.ended,
    onTrouble: (trouble) => (trouble ? warn("bracket", trouble) : withdraw("bracket")),
  });
});
