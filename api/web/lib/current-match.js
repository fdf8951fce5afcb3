// What the table and the replay share about the match in the page's address.

import { currentPlayer } from "../account/current-player.js";
import { here, onSite, parameters, tableAddress, tournamentAddress } from "./address.js";
import { byId, fill, h } from "./dom.js";
import { gameCalled, gameTitle, loadGames, presetOf, terms } from "./games.js";
import { read } from "./http.js";
import { problemOf } from "./refusals.js";
import { withRetries } from "./retry.js";
import { currentStaff, holderOf } from "./session.js";
import { nameTab } from "./tab-title.js";

export const id = here().split("/")[2]?.toLowerCase();
export const path = `/v1/matches/${id}`;
export const { invite } = parameters();

/** Reads the route as the player, or as staff if only they may see it. `viewer` says which it was. @param {string} route */
export const loadAsViewer = (route) =>
  withRetries(async () => {
    const [me, staff] = await Promise.all([currentPlayer(), currentStaff(), loadGames()]);
    /** @param {Player | Staff | null} viewer */
    async function loadAs(viewer) {
      const reading = { token: viewer?.token, query: { invite } };
      return { me, staff, viewer, reading, reply: await read(route, reading) };
    }
    return loadAs(me).catch((error) => (staff && problemOf(error)?.status === 404 ? loadAs(staff) : Promise.reject(error)));
  });

/**
 * Returns the link with which somebody else opens this match. A seated player gets it from the server, which
 * knows the site's public address. Their own URL may hold a wrong invite, since they need none.
 * @param {Match} match @param {Reading} reading @returns {Promise<{invite: string | null, url: string}>}
 */
export async function invitation(match, { token }) {
  const isSeated = match.seats.some((seat) => seat.player === holderOf(token));
  if (isSeated || (match.options.private && !invite)) return withRetries(() => read(`${path}/invite`, { token }));
  const needed = match.options.private ? invite : null;
  return { invite: needed, url: location.origin + tableAddress(id, { invite: needed }) };
}

export const PRIVATE_WARNING = "This match is private. Whoever has this link can see all of it, and that cannot be undone.";

/** @param {Match} match @param {string} suffix @param {Child} link */
export function showTitle(match, suffix, link) {
  const title = presetOf(gameCalled(match.rules), match.options)?.title ?? gameTitle(match.rules);
  nameTab(`${title}${suffix}`);
  fill(byId("title"), title, suffix);
  fill(byId("terms"), terms(match).split(" · ").map((term, n) => [" ", h("span", { class: "unbroken" }, n > 0 && "· ", term)]));
  const { tournament } = match.options;
  fill(byId("links"),
    link,
    tournament && h("a", { class: "link", href: tournamentAddress(tournament) }, "Bracket"),
    h("a", { class: "link", href: onSite(`/rules#${match.options.sealed ? "sealed" : match.rules}`) }, "How to play"));
}
