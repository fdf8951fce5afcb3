// A part of a page that is read, and kept current, only while it is unfolded.

import { h } from "./dom.js";
import { read } from "./http.js";
import { liveList } from "./live-lists.js";

/** @param {string} title @param {Parameters<typeof liveList<Row>>[1]} list @param {RegExp} on The events that outdate it. */
export function lazySection(title, list, on) {
  const content = h("div");
  /** @type {(() => void) | null} */
  let again = null;
  function ontoggle() {
    if (again) again();
    else again = liveList(content, list, { on, seconds: 600, isWanted: () => element.open });
  }
  const element = h("details", { ontoggle }, h("summary", {}, title), content);
  return element;
}

/**
 * Presents one response as a list of one row.
 * @param {string} path @param {Reading} reading @param {(reply: Row) => Child} draw
 */
export const oneReply = (path, reading, draw) => ({
  first: 1,
  load: async () => ({ items: [await read(path, reading)], hasMore: false }),
  draw: (/** @type {Row[]} */ [reply]) => draw(reply),
});
