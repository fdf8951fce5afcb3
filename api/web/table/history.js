// Decides where a table's frames start. The talk needs only the latest, but a long absence needs more.

import { PAGE_ROWS, pagesOf } from "../client/src/pagination.js";
import { path } from "../lib/current-match.js";
import { noteDeparture } from "../lib/departures.js";
import { read } from "../lib/http.js";
import { withRetries } from "../lib/retry.js";
import { seatOf } from "../lib/seats.js";
import { isMove } from "./events.js";
import { MAX_TALK } from "./extras.js";

/**
 * Returns the version after which the page needs every frame: that before the talk, or before the
 * round of the viewer's last move. It also notes the departures, which may be earlier than that.
 * @param {Match} match @param {Player | null} me @param {Reading} reading @param {import("../lib/departures.js").Departures} departures
 */
export async function readHistory(match, me, { token, query }, departures) {
  const beforeTalk = Math.max(0, match.version - MAX_TALK);
  const mine = seatOf(match, me);
  if (!beforeTalk || !(mine || match.seats.some((seat) => seat.left))) return beforeTalk;

  let beforeRound = 0;
  let beforeLastMove = 0;
  const pages = pagesOf((cursor) => withRetries(() => read(`${path}/events`, { token, query: { ...query, cursor, limit: PAGE_ROWS } })));
  for await (const { items } of pages) {
    for (const event of items) {
      noteDeparture(departures, event);
      if (event.type === "RoundStarted") beforeRound = event.version - 1;
      if (event.actor === me?.id && isMove(event, match)) beforeLastMove = beforeRound;
    }
  }
  return mine && departures.get(me.id) !== "left" ? Math.min(beforeTalk, beforeLastMove) : beforeTalk;
}
