// The player's news, on every page.
//
// News is read from the present state, and the feed only says when to read it again. So a player who
// was away hears the same as one who stayed, and nothing is announced that is no longer true.

import { autoRefresh } from "../lib/refresh.js";
import { markTab } from "../lib/tab-title.js";
import { ACCOUNT_SOURCES } from "./account.js";
import { byUrgency, kindOf } from "./kinds.js";
import { MATCH_SOURCES } from "./matches.js";
import { notify } from "./notifications.js";
import { markAsRead, onReadInAnotherTab, readMarks } from "./read-marks.js";
import { newsView } from "./view.js";

/** @typedef {import("./kinds.js").Item} Item */

const SOURCES = [...MATCH_SOURCES, ...ACCOUNT_SOURCES];
const REFRESH_SECONDS = 120;

/** @param {Item} item */
const isAboutThisPage = (item) => item.href === location.pathname;
/** @param {Item} item */
const hasMark = (item) => Boolean(kindOf(item).mark);

/** @param {Item[]} items The most urgent comes first. */
function tabMark(items) {
  const [first, ...others] = items.filter(hasMark);
  return first ? `${kindOf(first).mark}${others.length ? ` (+${others.length})` : ""}` : "";
}

/** @param {Player} me */
export function showNews(me) {
  /** @type {Map<import("./kinds.js").Source, Item[]>} */
  const bySource = new Map();
  const drawItems = newsView(dismiss);

  function unread() {
    const marks = new Set(readMarks(me));
    return [...bySource.values()].flat().filter((item) => !marks.has(item.id)).sort(byUrgency);
  }

  function draw() {
    const seenHere = unread().filter((item) => isAboutThisPage(item) && kindOf(item).canBeDismissed && !document.hidden);
    if (seenHere.length) markAsRead(me, seenHere.map((item) => item.id));
    const items = unread();
    markTab(tabMark(items));
    drawItems(items.filter((item) => !isAboutThisPage(item)));
  }

  /** @param {Item[]} items */
  function dismiss(items) {
    markAsRead(me, items.map((item) => item.id));
    draw();
  }

  /** @param {import("./kinds.js").Source} source */
  async function refresh(source) {
    const before = bySource.get(source);
    const after = await source.read(me);
    bySource.set(source, after);
    draw();
    if (!before) return; // What was there when the page opened needs no notification.
    /** @param {Item[]} items @param {Item[]} others */
    const without = (items, others) => items.filter(({ id }) => !others.some((other) => other.id === id));
    notify(without(after, before).filter(hasMark), without(before, after));
  }

  for (const source of SOURCES) autoRefresh(() => refresh(source), { on: source.on, seconds: source.seconds ?? REFRESH_SECONDS, gap: 300, whileHidden: true });
  onReadInAnotherTab(draw);
}
