import { currentPlayer } from "../account/current-player.js";
import { here, tournamentAddress } from "../lib/address.js";
import { cancellationForm } from "../lib/cancellation-form.js";
import { connect } from "../lib/connection.js";
import { byId, fill, h, name, refill, written } from "../lib/dom.js";
import { ERASED, count, isolated } from "../lib/format.js";
import { copyable } from "../lib/forms.js";
import { loadGames } from "../lib/games.js";
import { read } from "../lib/http.js";
import { warn, withdraw } from "../lib/notices.js";
import { page, showPlayer } from "../lib/page.js";
import { autoRefresh } from "../lib/refresh.js";
import { withRetries } from "../lib/retry.js";
import { currentStaff } from "../lib/session.js";
import { nameTab } from "../lib/tab-title.js";
import { TOURNAMENT_EVENTS, tournamentTerms } from "../lib/tournaments.js";
import { bracket } from "../tournament/bracket.js";
import { tournamentDisputeForm } from "../tournament/dispute.js";
import { controls, roleOf, standing } from "../tournament/standing.js";

const WATCHING_SECONDS = 3; // A tournament's events are not in the feed of somebody who only watches.
const path = `/v1/tournaments/${here().split("/")[2]}`;

page(async () => {
  const [me, staff] = await withRetries(() => Promise.all([currentPlayer(), currentStaff(), loadGames()]));
  /** @returns {Promise<Tournament>} */
  const load = () => read(path, { token: me?.token });
  let shown = await withRetries(load);
  /** @type {string | null} */
  let drawnFor = null;

  /** A slow reply may be older than what is shown. @param {Tournament} tournament */
  function show(tournament) {
    if (tournament.version < shown.version) return;
    shown = tournament;
    nameTab(isolated(tournament.title || ERASED));
    refill(byId("title"), written(tournament.title));
    refill(byId("terms"), tournamentTerms(tournament));
    refill(byId("standing"), standing(tournament, me));
    if (roleOf(tournament, me) !== drawnFor) fill(byId("actions"), controls(tournament, me, show));
    drawnFor = roleOf(tournament, me);
    refill(byId("entered"), tournament.status === "open" ? `Entrants: ${tournament.entrants.length} of ${tournament.options.places}` : "Entrants");
    refill(byId("entrants"), tournament.entrants.map((it) => h("li", {}, name(it.name), it.player === tournament.host && " (host)")));
    refill(byId("bracket"), bracket(tournament, me));
    byId("stages").hidden = !tournament.stages.length;
    if (tournament.ended) byId("for-operators").hidden = true;
  }

  fill(byId("check-in"), count(shown.options.check_in_seconds, "second"));
  fill(byId("if-absent"), shown.revision < 2 ? "you are out" : "the clock throws for you");
  fill(byId("for-operators"), cancellationForm("tournament", path, staff, show));
  fill(byId("dispute"), tournamentDisputeForm(shown.id, me, staff));
  fill(byId("commitment"), shown.commitment);
  fill(byId("link"), copyable("Its link", location.origin + tournamentAddress(shown.id)));
  show(shown);
  showPlayer(me);
  if (me) connect(me);
  autoRefresh(() => load().then(show), {
    on: TOURNAMENT_EVENTS,
    seconds: WATCHING_SECONDS,
    gap: 300,
    isWanted: () => !shown.ended,
    onTrouble: (trouble) => (trouble ? warn("bracket", trouble) : withdraw("bracket")),
  });
});
