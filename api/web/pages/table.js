// @ts-check
import { board } from "../lib/board.js";
import { address, command, now, read, whoAudits, whoPlays } from "../lib/client.js";
import { byId, calm, fill, h, muted, name, pause } from "../lib/dom.js";
import { action, copyable } from "../lib/forms.js";
import { page, showPurse } from "../lib/frame.js";
import { id, invite, path, replayAddress, showTitle, start } from "../lib/match.js";
import { isFull, movesFor, seatOf } from "../lib/moves.js";
import { sideBets } from "../lib/side-bets.js";
import { follow } from "../lib/stream.js";

const THROW_MILLISECONDS = 650;
const REMATCH_MILLISECONDS = 3000;
const MOVES_A_WALLET = ["PlayerSeated", "CashedOut", "SideBetPlaced", "SideBetSettled"];

page(async () => {
  const [me, staff] = await Promise.all([whoPlays(), whoAudits()]);
  const reading = { token: (staff ?? me)?.token, query: { invite } };
  let match = await read(path, reading);
  const loaded = match.version; // up to here, events are told without a show
  const table = board(byId("board"), me?.id);
  const showSideBets = sideBets(byId("side-bets"), me, played);
  const waiting = [];
  let told = Promise.resolve();
  let backlog = 0;
  let connected = false;
  let drawnMoves, drawnExtras, askerShown;

  /** Resolves once the table shows the command, so that a second click cannot overtake it. */
  function played(reply) {
    if (!connected) draw(reply.match);
    return new Promise((shown) => (reply.match.version <= match.version ? shown() : waiting.push(shown)));
  }

  function draw(state) {
    if (state.version < match.version) return;
    match = state;
    table.draw(match);
    drawMoves();
    drawExtras();
    showSideBets(match);
    waiting.splice(0).forEach((shown) => shown());
  }

  function drawMoves() {
    // Somebody's side bet must not wipe an amount that is being typed.
    const looks = JSON.stringify([match.status, match.turn ?? match.version]);
    if (looks === drawnMoves) return;
    drawnMoves = looks;
    const { prompt, controls } = movesFor(match, me, played);
    const actions = byId("actions");
    const hadFocus = actions.contains(document.activeElement);
    fill(byId("prompt"), prompt);
    fill(actions, controls);
    // Not onto "Play again": a key held for rolling would start a new match.
    if (hadFocus) ((!match.ended && /** @type {HTMLElement} */ (actions.querySelector("input, button"))) || actions).focus({ preventScroll: true });
    const hostsRematch = match.rematch_of && match.status === "open" && seatOf(match, me)?.seat === 0;
    if (hostsRematch && isFull(match)) start(match, me.token).catch(() => {}); // the Start button remains
  }

  async function drawExtras() {
    const mine = seatOf(match, me);
    const canLeave = Boolean(mine && !mine.left && !match.ended);
    if (canLeave === drawnExtras) return;
    drawnExtras = canLeave;
    const here = location.origin + address(location.pathname, { invite });
    const url = mine ? await read(`${path}/invite`, { token: me.token }).then((it) => it.url, () => here) : here;
    async function leave() {
      if (match.status === "playing" && !confirm("The clock will play out your bets. Leave?")) return;
      await command(`${path}/leave`, {}, { token: me.token });
      location.assign("/");
    }
    fill(byId("extras"),
      copyable("Invite link", url),
      muted("The server committed to its dice as ", h("code", {}, match.commitment)),
      canLeave && action("Leave the table", leave, { quiet: true }));
  }

  async function tell(event) {
    const live = event.version > loaded;
    const talk = byId("talk").parentElement;
    const scrolledUp = live && talk.scrollHeight - talk.scrollTop - talk.clientHeight > 40;
    byId("talk").append(h("li", { class: event.type }, event.says));
    if (!scrolledUp && event.version >= loaded) talk.scrollTop = talk.scrollHeight;
    if (live && event.type === "DiceRolled") {
      table.throwDice(event.data.dice);
      // One command can hold several throws, a bot's among them. Each gets its moment.
      if (!event.match && !calm() && !document.hidden && backlog < 40) await pause(THROW_MILLISECONDS);
    }
    if (live && me && MOVES_A_WALLET.includes(event.type)) whoPlays().then(showPurse, () => {});
    if (event.match) draw(event.match);
    backlog--;
  }

  async function lookForRematch() {
    if (!match.ended || !seatOf(match, me) || document.hidden) return;
    const { items } = await read("/v1/matches", { token: me.token, query: { rematch_of: match.id, guest: "me" } });
    const asker = items[0]?.seats[0].name;
    if (asker !== askerShown) fill(byId("rematch"), asker && [name(asker), " wants a rematch, and your seat is kept."]);
    askerShown = asker;
  }

  function tick() {
    const seconds = match.turn && Math.max(0, Math.ceil((Date.parse(match.turn.deadline) - now()) / 1000));
    fill(byId("clock"), match.turn && `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`);
  }

  showPurse(me);
  showTitle(match, "", h("a", { href: replayAddress(id, { invite }) }, "Replay"));
  draw(match);
  setInterval(tick, 250);
  setInterval(() => lookForRematch().catch(() => {}), REMATCH_MILLISECONDS);
  follow(`${path}/stream`, reading, (event) => {
    backlog++;
    told = told.then(() => tell(event));
  }, (trouble) => {
    connected = !trouble;
    fill(byId("connection"), trouble && `${trouble} Trying again…`);
  });
});
