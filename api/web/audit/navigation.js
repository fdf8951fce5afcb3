// The desk's views in their groups. The address says which one is shown.

import { byId, fill, h, muted, refill } from "../lib/dom.js";
import { capital } from "../lib/format.js";
import { isId } from "../lib/ids.js";
import { problemOf } from "../lib/refusals.js";
import { nameTab } from "../lib/tab-title.js";
import { access } from "./access.js";
import { dice, reconciliation, witnesses } from "./checks.js";
import { closings } from "./closings.js";
import { showDispute } from "./dispute.js";
import { events } from "./events.js";
import { showOverview } from "./overview.js";
import { showPlayer } from "./player.js";
import { queryView } from "./query-view.js";
import { disputes } from "./queue.js";
import { addressOf, remember } from "./remembered-filters.js";
import { balances, days, flows, ledger, pairs, settlements, statement } from "./reports.js";
import { players } from "./search.js";
import { parseAddress, restoreScroll, trackScroll } from "./view-state.js";

/** @type {Record<string, import("./query-view.js").QueryView>} */
const QUERY_VIEWS = { disputes, players, ledger, settlements, balances, statement, days, closings, dice, flows, pairs, events, reconciliation, witnesses, access };

const GROUPS = {
  Overview: ["overview"],
  Disputes: ["disputes"],
  Players: ["players"],
  Books: ["ledger", "settlements", "balances", "statement", "days", "closings"],
  "Fair play": ["dice", "flows", "pairs"],
  Log: ["events", "reconciliation", "witnesses", "access"],
};

/**
 * The page of one row of a list, at `#LIST/ID`.
 * @type {Record<string, (desk: HTMLElement, id: string, staff: Staff) => Promise<void>>}
 */
const DETAILS = { disputes: showDispute, players: showPlayer };

/** @param {string} view */
const titleOf = (view) => QUERY_VIEWS[view]?.title ?? capital(view);

/** @param {string} current */
function showMenus(current) {
  /** @param {string} label @param {string} view @param {string | false} isCurrent */
  const link = (label, view, isCurrent) => h("a", { href: view in QUERY_VIEWS ? addressOf(view, QUERY_VIEWS[view]) : `#${view}`, "aria-current": isCurrent }, label);
  const siblings = Object.values(GROUPS).find((views) => views.includes(current));
  refill(byId("groups"), Object.entries(GROUPS).map(([label, views]) => link(label, views[0], views === siblings && "true")));
  refill(byId("tabs"), siblings.map((view) => link(titleOf(view), view, view === current && "page")));
  byId("tabs").hidden = siblings.length === 1;
}

/** @param {HTMLElement} desk @param {string} view @param {Staff} staff */
async function showQueryView(desk, view, staff) {
  const { content, drawn } = queryView(view, QUERY_VIEWS[view], staff, (values) => {
    remember(view, QUERY_VIEWS[view], values);
    showMenus(view);
  });
  fill(desk, h("h2", {}, titleOf(view)), content).classList.add("card");
  await drawn;
}

/** @param {HTMLElement} desk @param {string} list @param {string} id @param {Staff} staff */
async function showDetail(desk, list, id, staff) {
  const missing = `This address names none of the ${list}. Check that the whole link was copied.`;
  try {
    if (!isId(id)) throw new Error(missing);
    await DETAILS[list](desk, id.toLowerCase(), staff);
  } catch (error) {
    const why = problemOf(error)?.status === 404 ? missing : error.message;
    fill(desk, h("div", { class: "card stack" }, h("h2", {}, "Not shown"), h("p", { class: "refusal", role: "alert" }, why)));
  }
}

/** Each view gets a new element, so one that is slow to load cannot draw over the next. @param {Staff} staff */
async function show(staff) {
  const { view: asked, id, given } = parseAddress();
  const view = Object.hasOwn(QUERY_VIEWS, asked) ? asked : "overview";
  const desk = h("section", { id: "desk", class: "stack", tabindex: -1 }, muted("Loading…"));
  const hadFocus = byId("desk").contains(document.activeElement);
  byId("desk").replaceWith(desk);
  if (hadFocus) desk.focus({ preventScroll: true });
  showMenus(view);
  await restoreScroll(desk, () => {
    if (view === "overview") return showOverview(desk, staff, given);
    return id && view in DETAILS ? showDetail(desk, view, id, staff) : showQueryView(desk, view, staff);
  });
  if (desk.isConnected) nameTab(`${desk.querySelector("h2").textContent} · The desk`);
}

/** @param {Staff} staff */
export function followAddress(staff) {
  trackScroll();
  addEventListener("hashchange", () => show(staff));
  show(staff);
}
