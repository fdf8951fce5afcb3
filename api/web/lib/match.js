// What the table and the replay share about the match in the page's address.

import { address, command, random } from "./client.js";
import { byId, fill, h } from "./dom.js";
import { game, terms } from "./words.js";

export const id = location.pathname.split("/")[2]?.toLowerCase();
export const path = `/v1/matches/${id}`;
export const invite = new URLSearchParams(location.search).get("invite");

export const replayAddress = (match, query) => address(`/matches/${match}/replay`, query);

export function showTitle(match, suffix, link) {
  document.title = `${game(match.rules)}${suffix} · Ceelo`;
  fill(byId("title"), game(match.rules), suffix);
  fill(byId("terms"), terms(match), " · ", h("a", { href: `/rules#${match.rules}` }, "Rules"), " · ", link);
}

/** The seed is chosen after the commitment is seen, and only for the seats that were seen. */
export const start = (match, token) =>
  command(`/v1/matches/${match.id}/start`, { seed: random() }, { token, headers: { "If-Match": `"${match.version}"` } });
