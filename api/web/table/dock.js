// What stays in view under the board: the latest result, the move and the clock.

import { byId, fill, h, name, refill, sentence } from "../lib/dom.js";
import { keepFresh } from "../lib/fresh.js";
import { gameCalled } from "../lib/games.js";
import { read } from "../lib/http.js";
import { canSit, isMyMove, seatOf } from "../lib/seats.js";
import { now } from "../lib/time.js";
import { cash } from "../lib/words.js";
import { whatIsAtRisk } from "./leaving.js";
import { movesFor } from "./moves.js";

/** @param {Player | null} me @param {import("./story.js").Story} story @param {import("./moves.js").Played} played @param {() => void} skip @param {string | null} lack */
export function dockOf(me, story, played, skip, lack) {
  const actions = byId("actions");
  const skipper = h("button", { class: "quiet", onclick: skip });
  /** What the controls were drawn for. */
  let drawn = "";
  /** @type {Turn | null} */
  let timed = null;

  /** @param {string} looks @param {Child} controls @param {boolean} takesFocus */
  function setControls(looks, controls, takesFocus) {
    if (looks === drawn) return; // somebody's side bet must not wipe an amount that is being typed
    drawn = looks;
    const hadFocus = actions.contains(document.activeElement);
    fill(actions, controls);
    // Onto a button, since a box would bring a phone's keyboard up over the table.
    if (hadFocus) ((takesFocus && actions.querySelector("button")) || actions).focus({ preventScroll: true });
  }

  function showResult() {
    const { result } = story;
    const bet = story.endedBets.at(-1);
    refill(byId("result"),
      result && h("p", {}, h("b", {}, `Round ${result.scene.round}: `), sentence(result.says)),
      bet && bet.scene.round >= (result?.scene.round ?? 0) && h("p", {}, sentence(bet.says)));
  }

  /** @param {Match} match @returns {Child} */
  function ownStanding(match) {
    const mine = seatOf(match, me);
    if (story.cancellation) return sentence(story.cancellation);
    if (!mine) return null;
    if (story.missed && !mine.left && (match.out.includes(mine.seat) || story.missed >= match.round - 1)) return afterAMiss(match, mine);
    if (match.ended) return null;
    if (mine.left && !mine.cashed_out) return `You have left. ${whatIsAtRisk(match, mine)}`;
    if (mine.left) return `You have left, and ${cash(mine.stack)} CC went to your wallet.`;
    return match.out.includes(mine.seat) && gameCalled(match.rules).out_of_play;
  }

  /** @param {Match} match @param {Seat} mine */
  function afterAMiss(match, mine) {
    const cost = story.forfeited ? `You forfeited round ${story.missed}` : `You missed round ${story.missed}, which cost you nothing`;
    const next = match.out.includes(mine.seat) ? "You are out of the match." : "Keep this page open and online.";
    return `${cost}: your share of the dice did not come in time. ${next}`;
  }

  function tick() {
    const seconds = timed && Math.max(0, Math.ceil((Date.parse(timed.deadline) - now()) / 1000));
    const parts = [Math.floor(seconds / 60) % 60, seconds % 60];
    if (seconds >= 3600) parts.unshift(Math.floor(seconds / 3600));
    refill(byId("clock"), timed && parts.map((part, n) => String(part).padStart(n ? 2 : 1, "0")).join(":"));
  }
  setInterval(tick, 250);

  return {
    /** @param {Match} match */
    showTable(match) {
      const { prompt, controls } = movesFor(match, me, played, lack);
      refill(byId("prompt"), prompt);
      refill(byId("standing"), ownStanding(match));
      const occasion = match.turn ?? (seatOf(match, me) ? match.version : canSit(match, me));
      // Not onto "Play again": the key that rolled would start a new match.
      setControls(JSON.stringify([match.status, occasion]), controls, !match.ended);
      showResult();
      timed = match.turn;
      tick();
    },
    /** @param {string} says @param {Match} latest */
    showMoment(says, latest) {
      refill(byId("prompt"), sentence(says));
      refill(skipper, isMyMove(latest, me) ? "Skip to your turn" : "Skip");
      setControls("the show", skipper, true);
      showResult();
      timed = isMyMove(latest, me) ? latest.turn : null;
      tick();
    },
  };
}

/** @param {Match} ended @param {Player} me */
export function watchForRematch(ended, me) {
  async function look() {
    const { items } = await read("/v1/matches", { token: me.token, query: { rematch_of: ended.id, guest: "me" } });
    refill(byId("rematch"), items.length > 0 && [name(items[0].seats[0].name), " wants a rematch, and your seat is kept."]);
  }
  keepFresh(look, { on: /^MatchCreated/, seconds: 3, gap: 300 });
}
