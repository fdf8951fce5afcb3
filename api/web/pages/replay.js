import { board } from "../lib/board.js";
import { cashChart } from "../lib/charts.js";
import { address, command, playerCalled, read, whoAudits, whoPlays } from "../lib/client.js";
import { byId, fill, h, muted } from "../lib/dom.js";
import { field, form } from "../lib/forms.js";
import { page, showPurse } from "../lib/frame.js";
import { id, invite, path, replayAddress, showTitle } from "../lib/match.js";
import { verdict } from "../lib/verdict.js";

const STEP_MILLISECONDS = 900;

function disputeForm(match, me, staff) {
  const forOthers = staff?.role === "operator";
  if (!match.round) return muted("No round has been played.");
  if (!me && !forOthers) return muted("Its players and bettors can, once signed in.");
  const rounds = Object.fromEntries(Array.from({ length: match.round }, (_, n) => [n + 1, `Round ${n + 1}`]));
  async function open({ round, reason, claimant }) {
    const claim = { match: id, round: Number(round), reason, claimant: forOthers ? (await playerCalled(claimant)).id : null };
    await command("/v1/disputes", claim, { token: (forOthers ? staff : me).token });
    return `The dispute is open. Its ruling will show ${forOthers ? "to the claimant " : ""}in the lobby.`;
  }
  return form([
    field("Round", "round", { options: rounds }),
    forOthers && field("Claimant (name)", "claimant", { value: me?.name }),
    field("What went wrong?", "reason", { lines: true }),
  ], { "Open a dispute": open }, { quiet: true });
}

/** Gives the function that draws a version. The server folds the events; one request is out at a time. */
function stateDrawer(table, latest, reading) {
  const states = new Map([[latest.version, latest]]);
  let wanted;
  let asking = false;
  return async (version) => {
    wanted = version;
    if (asking) return;
    asking = true;
    try {
      while (!states.has(wanted)) {
        const query = { invite, version: wanted, round: 0 };
        states.set(query.version, (await read(`${path}/replay`, { ...reading, query })).match);
      }
      table.draw(states.get(wanted));
      fill(byId("trouble"));
    } catch (error) {
      fill(byId("trouble"), error.message);
    }
    asking = false;
  };
}

page(async () => {
  const [me, staff] = await Promise.all([whoPlays(), whoAudits()]);
  const reading = { token: (staff ?? me)?.token, query: { invite } };
  const replay = await read(`${path}/replay`, reading);
  const { match, steps } = replay;
  const drawState = stateDrawer(board(byId("board"), me?.id), match, reading);
  const chart = match.round > 0 && cashChart(steps, match.seats);
  const scrubber = byId("scrubber");
  const indexOf = (version) => steps.findLastIndex((step) => step.event.version <= version);
  let at, playing;

  function linkTo(version, text = `Version ${version}`) {
    const onclick = (event) => (event.preventDefault(), stepTo(indexOf(version)));
    return h("a", { href: replayAddress(id, { invite, version }), onclick }, text);
  }
  const faults = new Set(replay.findings.map((finding) => finding.version));
  const items = steps.map(({ event, says }) =>
    h("li", { class: faults.has(event.version) ? "at-fault" : event.type }, linkTo(event.version, says)));
  items.forEach((item) => (item.firstChild.tabIndex = -1)); // the keyboard has the scrubber

  function show(index) {
    items[at]?.firstChild.removeAttribute("aria-current");
    at = Math.max(0, Math.min(index, steps.length - 1));
    const { event: { version }, says, round } = steps[at];
    const list = byId("steps").parentElement;
    items[at].firstChild.setAttribute("aria-current", "step");
    list.scrollTop = items[at].offsetTop - list.clientHeight / 2;
    scrubber.value = at + 1;
    fill(byId("says"), says);
    fill(byId("permalink"), `Link to version ${version} of ${match.version}`).href = replayAddress(id, { invite, version });
    const claim = byId("dispute").querySelector("form")?.elements;
    if (claim && !claim.reason.value) claim.round.value = round || 1;
    if (chart) chart.mark(version);
    drawState(version);
  }
  function setPlaying(on) {
    clearInterval(playing);
    playing = on && setInterval(() => (at + 1 < steps.length ? show(at + 1) : setPlaying(false)), STEP_MILLISECONDS);
    fill(byId("play"), on ? "Pause" : "Play");
  }
  function stepTo(index) {
    setPlaying(false);
    show(index);
  }

  showPurse(me);
  showTitle(match, ": replay", h("a", { href: address(`/matches/${id}`, { invite }) }, "Table"));
  fill(byId("steps"), items);
  fill(byId("chart"), chart ? chart.element : muted("No round has been played."));
  byId("dispute").append(disputeForm(match, me, staff));
  scrubber.max = steps.length;
  scrubber.oninput = () => stepTo(scrubber.value - 1);
  byId("back").onclick = () => stepTo(at - 1);
  byId("forward").onclick = () => stepTo(at + 1);
  byId("play").onclick = () => {
    if (!playing && at + 1 === steps.length) show(0);
    setPlaying(!playing);
  };
  const asked = new URLSearchParams(location.search);
  const opening = asked.has("round") ? steps.findIndex((step) => step.round === Number(asked.get("round"))) : -1;
  show(opening < 0 ? indexOf(Number(asked.get("version")) || Infinity) : opening);
  byId("verdict").append(...(await verdict(replay, reading, linkTo)));
});
