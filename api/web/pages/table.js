import { pause } from "../client/src/retry.js";
import { command } from "../lib/acts.js";
import { replayAddress } from "../lib/address.js";
import { board } from "../lib/board.js";
import { cancellationForm } from "../lib/cancelling.js";
import { byId, fill, h } from "../lib/dom.js";
import { page, showPlayer } from "../lib/frame.js";
import { openLine } from "../lib/line.js";
import { id, invite, loadAsViewer, path, showTitle } from "../lib/match.js";
import { warn } from "../lib/notices.js";
import { hasTwoPlayers, isFull, isHost, isToStart, seatOf } from "../lib/seats.js";
import { whatIsLacking, whyNotMySeat } from "../sealed/signing.js";
import { automaticTurns } from "../table/automatic.js";
import { dockOf, watchForRematch } from "../table/dock.js";
import { MOST_TALK, showExtras, talk } from "../table/extras.js";
import { askBeforeWandering, leaveButton } from "../table/leaving.js";
import { showOf, tableAt } from "../table/show.js";
import { sideBets } from "../table/side-bets.js";
import { start } from "../table/sitting.js";
import { Story, isResult } from "../table/story.js";

// How long a command's frames get to come, before its own reply is drawn without them.
const FRAMES_MILLISECONDS = 1500;

/** Gives the board and the dock the rest of the first screen, whatever stands above them. */
function fitStage() {
  const stage = byId("stage");
  const fit = () => stage.style.setProperty("--above", `${stage.getBoundingClientRect().top + scrollY}px`);
  const observer = new ResizeObserver(fit);
  for (const above of ["masthead", "notices", "heading"]) observer.observe(byId(above));
}

page(async () => {
  const { me, staff, viewer, reading, reply } = await loadAsViewer(path);
  /** @type {Match} */
  const loaded = reply;
  const lack = loaded.options.sealed ? await whatIsLacking() : null;
  const cannotSign = !loaded.ended && seatOf(loaded, me)?.key && (lack ?? (await whyNotMySeat(loaded, me)));
  const story = new Story(me?.id);
  const drawBoard = board(byId("board"), me?.id);
  const dock = dockOf(me, story, played, () => show.skip(), lack);
  const showSideBets = sideBets(byId("side-bets"), me, played);
  const addTalk = talk();
  const show = showOf(loaded, me, { tell, dwell, catchUp });
  const answerIfDue = lack ? () => {} : automaticTurns(show.latest, me, played);
  const toStart = isToStart(id);
  let wayOut = "";
  let startTried = 0;
  let hasEnded = false;

  /** The form that sent the command stays busy until the table has heard of it. @param {{match: Match}} reply */
  async function played({ match }) {
    for (let waited = 0; show.latest().version < match.version && waited < FRAMES_MILLISECONDS; waited += 50) {
      if (waited === 100) askForNews();
      await pause(50);
    }
    show.jumpTo(match);
    answerIfDue();
  }

  /** A reveal does not wait for the show. @param {Frame} frame */
  function onFrame(frame) {
    show.take(frame);
    answerIfDue();
  }

  /** @param {Frame} frame */
  function tell(frame) {
    story.add(frame, seatOf(show.latest(), me)?.seat);
    addTalk(frame);
  }

  /** @param {Frame} frame @param {Match} after */
  function dwell(frame, after) {
    const isThrow = frame.type === "DiceRolled";
    drawBoard(tableAt(frame, after, story.inTheBowl(/** @type {Schemas["Throw"]} */ (story.lastThrow?.data))), { lit: isResult(frame) ? -1 : frame.data.seat, gains: story.gains, thrown: isThrow });
    // The dock has the result's own sentence, so what caused it stays up.
    dock.showMoment(story.result === frame && story.cause?.scene.round === frame.scene.round ? story.cause.says : frame.says, show.latest());
    showSideBets.ended(story.endedBets);
  }

  /** @param {Match} match @param {boolean} thrown */
  function catchUp(match, thrown) {
    const gains = match.ended ? match.seats.map((seat) => seat.stack - seat.buy_in) : story.gains;
    drawBoard({ ...match, last_roll: story.inTheBowl(match.last_roll) }, { gains, thrown });
    dock.showTable(match);
    showSideBets.table(match);
    showSideBets.ended(story.endedBets);
    offerWayOut(match);
    byId("for-operators").hidden = match.status !== "open" || !byId("for-operators").children.length;
    startIfDue(match);
    if (match.ended && !hasEnded && seatOf(match, me)) watchForRematch(match, me);
    hasEnded = Boolean(match.ended);
  }

  /** @param {Match} match */
  function offerWayOut(match) {
    const mine = seatOf(match, me);
    const due = mine && !mine.left && !mine.cashed_out ? match.status : "";
    if (due !== wayOut) fill(byId("way-out"), due && leaveButton(show.latest, me, played));
    wayOut = due;
  }

  /** If it is refused, the Start button remains. @param {Match} match */
  function startIfDue(match) {
    const isDue = (toStart || match.rematch_of) && match.status === "open" && isHost(match, me) && isFull(match) && hasTwoPlayers(match);
    if (isDue && startTried !== match.version) start(match, me, command).then(played, () => {});
    if (isDue) startTried = match.version;
  }

  showTitle(loaded, "", h("a", { href: replayAddress(id, { invite }) }, "Replay"));
  showPlayer(me);
  fitStage();
  if (!loaded.options.tournament) fill(byId("for-operators"), cancellationForm("match", path, staff, played));
  if (!cannotSign) askBeforeWandering(show.latest, me);
  const askForNews = openLine(viewer, { id, invite, after: Math.max(0, loaded.version - MOST_TALK), onFrame });
  catchUp(loaded, false);
  if (cannotSign) warn("sealing", cannotSign);
  answerIfDue();
  await showExtras(loaded, reading);
});
