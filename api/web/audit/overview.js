// The view on which the desk opens: the books by day, the dice, and the disputes that wait.

import { address } from "../lib/address.js";
import { HOW_TO_READ, diceCharts, diceVerdict } from "../lib/dice-report.js";
import { fill, h, muted, svg } from "../lib/dom.js";
import { cash, count, signed } from "../lib/format.js";
import { firstRows, read } from "../lib/http.js";
import { withRetries } from "../lib/retry.js";
import { shifted, today } from "../lib/time.js";
import { dayChart } from "./day-chart.js";
import { sum } from "./paged-table.js";

const TRIES = 4;
const SPANS = [7, 30, 90, 365];
const USUAL_SPAN = 30;
const MAX_DISPUTES_COUNTED = 5000;

/** Each age, with the most UTC days that it reaches back. The last has no end. @type {[string, number | null][]} */
const AGES = [["Today", 0], ["Yesterday", 1], ["2 to 6 days", 6], ["7 to 29 days", 29], ["30 days or more", null]];

/** @type {{title: string, column: string, shape: "line" | "bars", isSigned?: boolean, none: string, says: (days: Row[]) => string}[]} */
const DAILY = [
  { title: "Cash in circulation", column: "circulation", shape: "line", none: "No player holds any cash.", says: () => "What players held at the end of each day." },
  {
    title: "The house's result", column: "house_result", shape: "bars", isSigned: true, none: "The house has neither won nor lost on any of these days.",
    says: (days) => `Its bots and side bets: ${signed(sum(days, "house_result"))} CC in all.`,
  },
  { title: "Volume", column: "volume", shape: "bars", none: "No cash was won or lost in these days.", says: (days) => `Cash won in play: ${cash(sum(days, "volume"))} CC in all.` },
];

/**
 * A tile that cannot be read says so, and leaves the others standing.
 * @param {string} title @param {[string, string]} link The words and the address of the list behind it. @param {Promise<Child>} content
 */
function tile(title, [words, href], content, kind = "") {
  const body = h("div", { class: "stack" }, muted("Loading…"));
  const element = h("section", { class: `tile stack ${kind}` }, h("div", { class: "spread" }, h("h3", {}, title), h("a", { href, class: "note" }, words)), body);
  return { element, drawn: content.catch((error) => h("p", { class: "refusal" }, error.message)).then((child) => fill(body, child)) };
}

/** @param {Row[]} days @param {(typeof DAILY)[number]} terms */
function daily(days, terms) {
  const figures = days.map((row) => ({ day: row.day, value: row[terms.column] }));
  return figures.some(({ value }) => value) ? [dayChart(figures, terms), h("p", { class: "muted note" }, terms.says(days))] : muted(terms.none);
}

/** @param {{items: Row[], hasMore: boolean}} open */
function byAge({ items, hasMore }) {
  if (!items.length) return h("p", { class: "good" }, "✓ No dispute is open.");
  const startOf = (/** @type {number | null | undefined} */ daysBack) => (daysBack == null ? null : shifted(today(), -daysBack));
  const ages = AGES.map(([label, daysBack], n) => {
    const [since, until] = [startOf(daysBack), startOf(AGES[n - 1]?.[1])];
    return { label, since, until, total: items.filter(({ opened }) => (!since || opened >= since) && (!until || opened < until)).length };
  });
  const most = Math.max(...ages.map(({ total }) => total));
  return [
    h("p", { class: "readout" }, h("b", {}, cash(items.length)), h("span", { class: "muted" }, hasMore ? " counted, the oldest of more" : " open")),
    h("div", { class: "bars ages" }, ages.map(({ label, since, until, total }) => [
      total ? h("a", { href: address("#disputes", { status: "open", since, until }) }, label) : h("span", { class: "muted" }, label),
      svg("svg", { "aria-hidden": "true" }, svg("rect", { y: "15%", height: "70%", width: `${(100 * total) / most}%`, rx: 2 })),
      h("span", {}, cash(total)),
    ])),
  ];
}

/** @param {Row} report */
const dice = (report) => (report.throws ? [diceVerdict(report), diceCharts(report, "columns"), h("p", { class: "muted note" }, HOW_TO_READ)] : muted("No dice were thrown in these days."));

/** @param {HTMLElement} desk @param {Staff} staff @param {Row} given */
export async function showOverview(desk, { token }, given) {
  const span = SPANS.find((it) => String(it) === given.days) ?? USUAL_SPAN;
  const period = { since: shifted(today(), 1 - span), until: shifted(today(), 1) };
  const days = withRetries(() => read("/v1/audit/days", { token, query: { ...period, limit: span } }), TRIES);
  const throws = withRetries(() => read("/v1/audit/dice", { token, query: period }), TRIES);
  const open = withRetries(() => firstRows("/v1/disputes", { token, query: { status: "open", evidence: false } }, MAX_DISPUTES_COUNTED), TRIES);
  const tiles = [
    ...DAILY.map((terms) => tile(terms.title, ["As a table", address("#days", period)], days.then(({ items }) => daily(items, terms)))),
    tile("Open disputes by age", ["The queue", "#disputes"], open.then(byAge)),
    tile("Dice against their exact chances", ["By player", address("#dice", period)], throws.then(dice), "double"),
  ];
  const spans = SPANS.map((it) => h("a", { href: `#overview?days=${it}`, "aria-current": it === span && "true" }, count(it, "day")));
  fill(desk,
    h("div", { class: "spread" },
      h("div", { class: "row" }, h("h2", {}, "Overview"), h("p", { id: "asked", class: "muted note" }, `${period.since} to ${today()} UTC. Today's figures are provisional.`)),
      h("nav", { class: "tabs", "aria-label": "How many days" }, spans)),
    h("div", { class: "tiles" }, tiles.map(({ element }) => element)));
  await Promise.all(tiles.map(({ drawn }) => drawn));
}
