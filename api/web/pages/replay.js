import { parameters, replayAddress, rewriteAddress, tableAddress } from "../lib/address.js";
import { board } from "../lib/board.js";
import { cashChart } from "../lib/charts.js";
import { connect } from "../lib/connection.js";
import { PRIVATE_WARNING, id, invitation, invite, loadAsViewer, path, showTitle } from "../lib/current-match.js";
import { noteDeparture } from "../lib/departures.js";
import { byId, fill, h, local, muted, refill } from "../lib/dom.js";
import { field } from "../lib/fields.js";
import { copyable } from "../lib/forms.js";
import { read } from "../lib/http.js";
import { tell } from "../lib/notices.js";
import { page, showPlayer } from "../lib/page.js";
import { autoRefresh } from "../lib/refresh.js";
import { fitStage } from "../lib/stage.js";
import { matchDisputeForm, roundsOf, showDisputed } from "../replay/dispute.js";
import { verdict } from "../replay/verdict.js";

const STEP_MILLISECONDS = 900;
const MAX_STATES_KEPT = 500;

/**
 * Returns the function that draws a version. The server folds the events.
 * @param {Replay} replay @param {Player | null} me @param {Reading} reading
 */
function stateDrawer({ match: latest, steps }, me, { token }) {
  const departures = new Map();
  for (const { event } of steps) noteDeparture(departures, event);
  const draw = board(byId("board"), me?.id, departures);
  const states = new Map([[latest.version, latest]]);
  let wanted = latest.version;
  async function load() {
    const version = wanted;
    if (!states.has(version)) states.set(version, (await read(`${path}/replay`, { token, query: { invite, version, round: 0 } })).match);
    if (version !== wanted) return;
    draw(states.get(version));
    byId("board").classList.remove("behind");
    if (states.size > MAX_STATES_KEPT) states.delete(states.keys().next().value);
  }
  const again = autoRefresh(load, { gap: 0, seconds: 3600, whileHidden: true, onTrouble: (text) => refill(byId("trouble"), text) });
  return (/** @type {number} */ version) => {
    wanted = version;
    byId("board").classList.add("behind");
    again();
  };
}

/** The step that the address asks for, or the last. @param {Step[]} steps */
function openingStep(steps) {
  const { round, version } = parameters();
  if (!round && !version) return steps.length - 1;
  const found = steps.findIndex((step) => (round ? String(step.round) === round : String(step.event.version) === version));
  if (found < 0) tell("moment", "warning", h("p", {}, `This match has no such ${round ? "round" : "moment"}, so its latest moment is shown.`));
  return found < 0 ? steps.length - 1 : found;
}

page(async () => {
  const { me, staff, reading, reply } = await loadAsViewer(`${path}/replay`);
  /** @type {Replay} */
  const replay = reply;
  const { match, steps } = replay;
  const shared = match.options.private ? (await invitation(match, reading)).invite : null;
  const drawState = stateDrawer(replay, me, reading);
  const chart = match.round > 0 && cashChart(steps, match.seats);
  const scrubber = /** @type {HTMLInputElement} */ (byId("scrubber"));
  const share = copyable("Link to this moment", "");
  const rounds = field("Go to", "round", { options: [[0, "The start"], ...roundsOf(match)], onchange: goToRound });
  let at = 0;
  let playing = 0;

  /** @param {number} version */
  function linkTo(version, text = `Version ${version}`) {
    /** @param {Event} event */
    function onclick(event) {
      event.preventDefault();
      stepTo(steps.findLastIndex((step) => step.event.version <= version));
    }
    return h("a", { href: replayAddress(id, { invite: shared, version }), onclick }, text);
  }
  const faults = new Set(replay.findings.map((finding) => finding.version));
  // The keyboard has the scrubber, so Tab passes these over.
  const links = steps.map(({ event, says }) => Object.assign(linkTo(event.version, says), { tabIndex: -1 }));

  /** @param {number} index */
  function show(index) {
    links[at].removeAttribute("aria-current");
    at = Math.max(0, Math.min(index, steps.length - 1));
    const { event: { version, time }, says, round } = steps[at];
    const list = byId("steps").parentElement;
    links[at].setAttribute("aria-current", "step");
    list.scrollTop = links[at].offsetTop - list.clientHeight / 2;
    scrubber.value = String(at + 1);
    rounds.control.value = String(round);
    share.control.defaultValue = location.origin + replayAddress(id, { invite: shared, version });
    share.say(null);
    fill(byId("says"), says);
    fill(byId("moment"), local(time, "medium"), ` · version ${version} of ${match.version}`);
    if (chart) chart.mark(version);
    drawState(version);
  }
  /** @param {number} index */
  function moveTo(index) {
    show(index);
    rewriteAddress(replayAddress(id, { invite, version: steps[at].event.version }));
  }
  /** @param {boolean} on */
  function setPlaying(on) {
    clearInterval(playing);
    playing = on ? setInterval(() => (at + 1 < steps.length ? moveTo(at + 1) : setPlaying(false)), STEP_MILLISECONDS) : 0;
    fill(byId("play"), on ? "Pause" : "Play");
  }
  /** @param {number} index */
  function stepTo(index) {
    setPlaying(false);
    moveTo(index);
  }
  function goToRound() {
    stepTo(steps.findIndex((step) => String(step.round) === rounds.control.value));
  }

  showPlayer(me);
  if (me) connect(me);
  showTitle(match, ": replay", h("a", { class: "link", href: tableAddress(id, { invite }) }, "Table"));
  fitStage();
  fill(byId("dates"), "Opened ", local(match.created), match.ended ? [", ended ", local(match.ended)] : ", and not yet ended. Reload for what has happened since", ".");
  fill(byId("steps"), steps.map(({ event }, n) => h("li", { class: faults.has(event.version) ? "at-fault" : event.type }, links[n])));
  fill(byId("chart"), chart ? chart.element : muted("No round has been played."));
  fill(byId("share"), share, match.options.private && muted(PRIVATE_WARNING));
  byId("position").append(rounds);
  byId("dispute").append(matchDisputeForm(match, me, staff));
  showDisputed(byId("disputed"), match, me, staff);
  scrubber.max = String(steps.length);
  scrubber.oninput = () => stepTo(Number(scrubber.value) - 1);
  byId("back").onclick = () => stepTo(at - 1);
  byId("forward").onclick = () => stepTo(at + 1);
  byId("play").onclick = () => {
    if (!playing && at + 1 === steps.length) moveTo(0);
    setPlaying(!playing);
  };
  show(openingStep(steps));
  byId("verdict").append(...(await verdict(replay, reading, linkTo)));
});
