// The server's sentences are plain text. On a page, their times and replay addresses become elements.

import { idIn } from "../lib/ids.js";
import { matchLink } from "../lib/links.js";

// Whatever a person typed is in quotes. It is matched first, so that it stays text.
const QUOTED = /"(?:\\.|[^"\\])*"/;
const TIME = /\d{4}-\d\d-\d\d \d\d:\d\d:\d\dZ/;
const REPLAY = /(?:the match )?https?:\/\/[^\s"]+\/matches\/[0-9a-f-]{36}\/replay/;
const PIECE = new RegExp(`(${QUOTED.source}|${TIME.source}|${REPLAY.source})`);

/** @param {string} says @param {import("./part.js").Viewer} viewer @returns {Child} */
export function richSentence(says, viewer) {
  return says.split(PIECE).map((piece, n) => {
    if (n % 2 === 0 || piece.startsWith('"')) return piece;
    return TIME.test(piece) ? [viewer.when(piece.replace(" ", "T")), viewer.zone] : matchLink(idIn(piece.split("/").at(-2)));
  });
}
