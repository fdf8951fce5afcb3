// The scoreboard, by game and period. The choice lives in the address.

import { onSite, parameters, rewriteAddress } from "../lib/address.js";
import { dataTable } from "../lib/data-table.js";
import { fill, h, local, muted, name } from "../lib/dom.js";
import { field } from "../lib/fields.js";
import { valuesOf } from "../lib/form-values.js";
import { cash, signed } from "../lib/format.js";
import { gameTitle, gameTitles } from "../lib/games.js";
import { firstRows } from "../lib/http.js";
import { liveList } from "../lib/live-lists.js";

const PERIODS = { "": "all time", day: "today", week: "this week", month: "this month" };
const ORDERS = { "": "wins", score: "score", net: "net cash" };

/** The start of the period by this device's calendar, with weeks from Monday. @param {string} [period] */
function startOf(period) {
  if (!period) return null;
  const start = new Date();
  if (period === "week") start.setDate(start.getDate() - ((start.getDay() + 6) % 7));
  if (period === "month") start.setDate(1);
  start.setHours(0, 0, 0, 0);
  return start.toISOString();
}

/** @type {Columns} */
const COLUMNS = {
  Rank: (row) => row.rank,
  Player: (row) => name(row.name),
  "#Wins": (row) => cash(row.wins),
  "#Score": (row) => cash(row.score),
  "#Net": (row) => signed(row.net),
};

/** @param {HTMLElement} container */
export function showScoreboard(container) {
  const given = parameters();
  /** @param {string} label @param {string} name @param {Row} options */
  const choice = (label, name, options) => field(label, name, { options, value: Object.hasOwn(options, given[name] ?? "") && given[name] });
  const choices = h("div", { class: "fields", onchange }, choice("Scores of", "rules", { "": "all games", ...gameTitles() }), choice("Period", "period", PERIODS), choice("Ranked by", "order", ORDERS));
  const rows = h("div");
  /** Says what the rows were read for. The fields may have changed since. @type {Child} */
  let caption;

  /** @param {number} count */
  async function load(count) {
    const { rules, period, order } = valuesOf(choices);
    const since = startOf(period);
    const found = await firstRows("/v1/scoreboard", { query: { rules, order, since } }, count);
    caption = [rules ? gameTitle(rules) : "Every game", since ? [", since ", local(since)] : ", all time", ". Private matches and matches with bots do not count."];
    return found;
  }
  function onchange() {
    rewriteAddress(onSite("/rankings", valuesOf(choices)));
    again();
  }
  /** @param {Row[]} found */
  const draw = (found) => [found.length ? dataTable(COLUMNS, found) : h("p", {}, "Nobody yet."), muted(caption)];

  fill(container, choices, rows);
  const again = liveList(rows, { first: 10, load, draw }, { on: /^MatchFinished/, seconds: 10, gap: 300 });
}
