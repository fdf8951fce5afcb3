// What stays in view beside the board: the latest result, the prompt, the clock and the move.

import { signInButton } from "../account/sign-in-forms.js";
import { byId, fill, h, muted, refill, sentence } from "../lib/dom.js";
import { isMyMove } from "../lib/seats.js";
import { now } from "../lib/time.js";
import { ownStanding } from "./standing.js";

/** Runs `redraw`. If that takes away the element that has the focus, the dock gets it. @param {() => void} redraw */
export function keepingFocus(redraw) {
  const hasFocus = () => document.activeElement !== document.body && document.activeElement.getClientRects().length > 0;
  const hadFocus = hasFocus();
  redraw();
  if (hadFocus && !hasFocus()) byId("dock").focus({ preventScroll: true });
}

/** Brings the dock into view, for a player who has acted further down the page. */
export function returnToDock() {
  byId("dock").focus({ preventScroll: true });
  scrollTo(0, 0);
}

/** @param {Player | null} me @param {import("./story.js").Story} story @param {() => void} skip */
export function createDock(me, story, skip) {
  const [dock, actions] = [byId("dock"), byId("actions")];
  const skipper = h("button", { id: "skip", class: "quiet", onclick: skip });
  /** The occasion for which the controls were drawn. */
  let drawn = "";
  /** @type {Turn | null} */
  let timed = null;

  /**
   * The focus waits on the dock itself, where a repeated key press does nothing, unless the controls ask for it.
   * @param {Omit<import("./moves.js").Moves, "prompt">} moves
   */
  function setControls({ occasion, controls, takesFocus }) {
    // Drawing the controls again for somebody's side bet would wipe an amount that is being typed.
    if (occasion === drawn) return;
    drawn = occasion;
    const hadFocus = document.activeElement === dock || actions.contains(document.activeElement);
    fill(actions, controls);
    if (hadFocus) (takesFocus ? actions.querySelector("button") : dock).focus({ preventScroll: true });
  }

  function showResult() {
    const { result } = story;
    const bet = story.endedBets.at(-1);
    refill(byId("result"),
      result && h("p", {}, h("b", {}, `Round ${result.scene.round}: `), sentence(result.says)),
      bet && bet.scene.round >= (result?.scene.round ?? 0) && h("p", {}, sentence(bet.says)));
  }

  function tick() {
    const seconds = timed && Math.max(0, Math.ceil((Date.parse(timed.deadline) - now()) / 1000));
    const parts = [Math.floor(seconds / 60) % 60, seconds % 60];
    if (seconds >= 3600) parts.unshift(Math.floor(seconds / 3600));
    refill(byId("clock"), timed && parts.map((part, n) => String(part).padStart(n ? 2 : 1, "0")).join(":"));
  }
  setInterval(tick, 250);
  if (!me) fill(byId("sign-in-offer"), muted("Have you played before?"), signInButton());

  return {
    /** @param {Match} match @param {import("./moves.js").Moves} moves */
    showTable(match, moves) {
      refill(byId("prompt"), moves.prompt);
      refill(byId("standing"), ownStanding(match, me, story, match.turn?.idle));
      refill(byId("rematch"), moves.rematch);
      setControls(moves);
      showResult();
      timed = match.turn;
      tick();
    },
    /** @param {Frame} frame @param {Match} table The table just after the frame. @param {Match} latest */
    showMoment(frame, table, latest) {
      // A result has its own line, so the prompt keeps the throw that caused it.
      const isCaused = story.result === frame && story.cause?.scene.round === frame.scene.round;
      refill(byId("prompt"), sentence((isCaused ? story.cause : frame).says));
      refill(byId("standing"), ownStanding(table, me, story, frame.scene.idle));
      refill(skipper, isMyMove(latest, me) ? "Skip to your turn" : "Skip");
      setControls({ occasion: "playback", controls: skipper });
      showResult();
      timed = isMyMove(latest, me) ? latest.turn : null;
      tick();
    },
  };
}
