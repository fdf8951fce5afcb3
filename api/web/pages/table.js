import { pause } from "../client/src/retry.js";
import { replayAddress } from "../lib/address.js";
import { board } from "../lib/board.js";
import { cancellationForm } from "../lib/cancellation-form.js";
import { sendCommand } from "../lib/commands.js";
import { connect } from "../lib/connection.js";
import { id, invite, loadAsViewer, path, showTitle } from "../lib/current-match.js";
import { byId, fill, h, refill } from "../lib/dom.js";
import { warn } from "../lib/notices.js";
import { page, showPlayer } from "../lib/page.js";
import { hasTwoPlayers, isFull, isHost, isToStart, seatOf } from "../lib/seats.js";
import { noteSeat } from "../lib/seen-versions.js";
import { fitStage } from "../lib/stage.js";
import { now } from "../lib/time.js";
import { whatIsLacking, whyNotMySeat } from "../sealed/signing.js";
import { Absence } from "../table/absence.js";
import { automaticTurns } from "../table/automatic-turns.js";
import { createDock, keepingFocus, returnToDock } from "../table/dock.js";
import { isResult, isTiebreak } from "../table/events.js";
import { showExtras, talk } from "../table/extras.js";
import { readHistory } from "../table/history.js";
import { confirmBeforeNavigating, leaveButton } from "../table/leaving.js";
import { showMissed } from "../table/missed.js";
import { movesFor } from "../table/moves.js";
import { createPlayback, tableAt } from "../table/playback.js";
import { watchForRematch } from "../table/rematch.js";
import { start } from "../table/seating.js";
import { sideBets } from "../table/side-bets.js";
import { Story } from "../table/story.js";
import { tournamentLine, watchTournament } from "../table/tournament.js";

// A command's frames get this long to arrive. Then its response is drawn without them.
const FRAMES_MILLISECONDS = 1500;
// A frame that is older than this when it arrives was held up by a lost connection.
const LATE_MILLISECONDS = 10_000;

page(async () => {
  const { me, staff, viewer, reading, reply } = await loadAsViewer(path);
  /** @type {Match} */
  const loaded = reply;
  const lack = loaded.options.sealed ? await whatIsLacking() : null;
  const cannotSign = !loaded.ended && seatOf(loaded, me)?.key && (lack ?? (await whyNotMySeat(loaded, me)));
  const story = new Story(me?.id);
  const absence = new Absence(id, me);
  const drawBoard = board(byId("board"), me?.id, story.departures);
  const dock = createDock(me, story, () => playback.skip());
  const showSideBets = sideBets(byId("side-bets"), me, played);
  const addTalk = talk();
  const playback = createPlayback(loaded, me, {
    tell,
    dwell: (frame, after) => keepingFocus(() => dwell(frame, after)),
    catchUp: (match, thrown) => keepingFocus(() => catchUp(match, thrown)),
  });
  const answerIfDue = lack ? () => {} : automaticTurns(playback.latest, me, played);
  const toStart = isToStart(id);
  let askForNews = () => {};
  let wayOut = "";
  let startTried = 0;
  let hasEnded = false;
  /** @type {Match | null} */
  let rematch = null;
  /** @type {Tournament | null} */
  let tournament = null;

  /** Waits for a command's frames, so that its form stays busy until the table shows the result. @param {{match: Match}} reply */
  async function played({ match }) {
    for (let waited = 0; playback.latest().version < match.version && waited < FRAMES_MILLISECONDS; waited += 50) {
      if (waited === 100) askForNews();
      await pause(50);
    }
    playback.jumpTo(match);
    answerIfDue();
  }

  /** A leaver is told at once what follows, in the dock. @param {{match: Match}} reply */
  async function onLeft(reply) {
    await played(reply);
    playback.skip();
    returnToDock();
  }

  /** Neither a reveal nor a player who comes back waits for the playback. @param {Frame} frame */
  function onFrame(frame) {
    const isLate = now() - Date.parse(frame.time) > LATE_MILLISECONDS;
    absence.take(frame, frame.version > loaded.version && !isLate && !document.hidden);
    playback.take(frame);
    if (isLate && absence.hasMissed) playback.skip();
    answerIfDue();
  }

  /** @param {Frame} frame */
  function tell(frame) {
    story.add(frame, seatOf(playback.latest(), me)?.seat);
    addTalk(frame);
  }

  /** @param {Frame} frame @param {Match} after */
  function dwell(frame, after) {
    const table = tableAt(frame, after, story.inTheBowl(/** @type {Schemas["Throw"]} */ (story.lastThrow?.data)));
    const lit = isTiebreak(frame) ? frame.data.seats : isResult(frame) ? [] : [frame.data.seat];
    drawBoard(table, { lit, gains: story.gains, tied: story.tied, thrown: frame.type === "DiceRolled" });
    dock.showMoment(frame, table, playback.latest());
    // A moment only clears what was missed, once the viewer has moved. The end of the playback tells it.
    if (!absence.hasMissed) showMissed(absence, table, story);
    showSideBets.ended(story.endedBets);
  }

  /** @param {Match} match @param {boolean} thrown */
  function catchUp(match, thrown) {
    drawBoard({ ...match, last_roll: story.inTheBowl(match.last_roll) }, { ...gainsAt(match), tied: story.tied, thrown });
    drawDock(match);
    showMissed(absence, match, story);
    showSideBets.table(match);
    showSideBets.ended(story.endedBets);
    offerWayOut(match);
    byId("for-operators").hidden = match.status !== "open" || !byId("for-operators").children.length;
    startIfDue(match);
    if (!match.ended && seatOf(match, me)) noteSeat(id);
    if (match.ended && !hasEnded && seatOf(match, me) && !match.options.tournament) watchForRematch(match, me, onRematch);
    hasEnded = Boolean(match.ended);
  }

  /** Returns the gains of the whole match, of all that the viewer missed, or of the latest round. @param {Match} match */
  function gainsAt({ ended, seats }) {
    if (ended) return { gains: seats.map((seat) => seat.stack - seat.buy_in), gainsLabel: "in all" };
    if (absence.hasMissedMoreThan(story.result)) return { gains: seats.map((seat) => (seat.player === me.id ? absence.gain : 0)), gainsLabel: "while away" };
    return { gains: story.gains };
  }

  /** @param {Match} match */
  function drawDock(match) {
    dock.showTable(match, movesFor(match, { me, played, lack }, rematch));
    refill(byId("tournament"), tournament && tournamentLine(tournament, match, me));
  }

  /** While the playback runs, this does nothing, since the end of the playback draws the dock. */
  function redrawDock() {
    if (!playback.isRunning()) keepingFocus(() => drawDock(playback.latest()));
  }

  /** @param {Match | null} found */
  function onRematch(found) {
    rematch = found;
    redrawDock();
  }

  /** @param {Tournament} found */
  function onTournament(found) {
    tournament = found;
    redrawDock();
  }

  /** @param {Match} match */
  function offerWayOut(match) {
    const mine = seatOf(match, me);
    const due = mine && !mine.left && !mine.cashed_out ? match.status : "";
    if (due !== wayOut) fill(byId("way-out"), due && leaveButton(playback.latest, me, onLeft));
    wayOut = due;
  }

  /** If the start is refused, the Start button remains. @param {Match} match */
  function startIfDue(match) {
    const isDue = (toStart || match.rematch_of) && match.status === "open" && isHost(match, me) && isFull(match) && hasTwoPlayers(match);
    if (isDue && startTried !== match.version) start(match, me, sendCommand).then(played, () => {});
    if (isDue) startTried = match.version;
  }

  showTitle(loaded, "", h("a", { class: "link", href: replayAddress(id, { invite }) }, "Replay"));
  showPlayer(me);
  fitStage();
  if (loaded.options.tournament) watchTournament(loaded.options.tournament, reading, onTournament);
  else fill(byId("for-operators"), cancellationForm("match", path, staff, played));
  if (!cannotSign) confirmBeforeNavigating(playback.latest, me);
  catchUp(loaded, false);
  if (cannotSign) warn("sealing", cannotSign);
  answerIfDue();
  askForNews = connect(viewer, { id, invite, after: await readHistory(loaded, me, reading, story.departures), onFrame });
  await showExtras(loaded, reading);
});
