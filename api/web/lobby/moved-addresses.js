// Saved links to a part of the lobby, such as /#disputes, lead to the view that has that part.

import { onSite, parameters } from "../lib/address.js";

/** @type {Record<string, string>} */
const VIEW_BY_HASH = {
  "#own": "/matches",
  "#past": "/matches",
  "#tournaments": "/tournaments",
  "#wallet": "/wallet",
  "#scoreboard": "/rankings",
  "#disputes": "/disputes",
  "#account": "/account",
};

/** Returns the address to go to instead of this one, or null. */
export function movedAddress() {
  if (VIEW_BY_HASH[location.hash]) return onSite(VIEW_BY_HASH[location.hash], parameters());
  const hasScoreboardFilter = ["rules", "period", "order"].some((name) => name in parameters());
  return hasScoreboardFilter && !location.hash.startsWith("#code=") ? onSite("/rankings", parameters()) : null;
}
