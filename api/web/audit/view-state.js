// The state of the desk. The view, its filters and the number of rows shown are in the address, as in
// `#ledger?kind=grant&rows=50`. How far the page is scrolled is in the browser's history entry.

import { address, parameters } from "../lib/address.js";

// Browsers refuse many changes to the history in a row.
const SCROLL_PAUSE_MILLISECONDS = 300;

export function parseAddress() {
  const [path, ...query] = location.hash.slice(1).split("?");
  const [view, id] = path.split("/");
  return { path, view, id, given: parameters(query.join("?")) };
}

/** Changes the address without adding a step to Back. @param {Row} changes */
export function amendAddress(changes) {
  const { path, given } = parseAddress();
  history.replaceState(history.state, "", address(`#${path}`, { ...given, ...changes }));
}

let isDrawing = false;
let timer = 0;

function saveScroll() {
  if (!isDrawing && history.state?.scroll !== scrollY) history.replaceState({ ...history.state, scroll: scrollY }, "");
}

/** The browser cannot restore the scroll itself, because a view's rows arrive after the page. */
export function trackScroll() {
  history.scrollRestoration = "manual";
  addEventListener("click", saveScroll, { capture: true });
  addEventListener("scroll", () => {
    clearTimeout(timer);
    timer = setTimeout(saveScroll, SCROLL_PAUSE_MILLISECONDS);
  });
}

/**
 * Draws a view, and scrolls to where the reader left this history entry. A link can instead name
 * rows in `at`, and the first of them that is in the list gets the focus.
 * @param {HTMLElement} view @param {() => Promise<unknown>} draw
 */
export async function restoreScroll(view, draw) {
  const [saved, at] = [history.state?.scroll, parseAddress().given.at?.split(",") ?? []];
  isDrawing = true;
  scrollTo(0, 0);
  await draw();
  if (!view.isConnected) return;
  isDrawing = false;
  if (saved) return scrollTo(0, saved);
  const row = at.map((id) => view.querySelector(`[data-row="${CSS.escape(id)}"]`)).find(Boolean);
  if (!(row instanceof HTMLElement)) return;
  row.focus({ preventScroll: true });
  row.scrollIntoView({ block: "center" });
}
