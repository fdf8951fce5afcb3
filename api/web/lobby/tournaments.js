// The lobby's tournaments, and the form for hosting one.

import { actForm } from "../lib/act-form.js";
import { goTo, tournamentAddress } from "../lib/address.js";
import { canEnter, cupTerms, entrant, hasEntered, isOut, stageName } from "../lib/cups.js";
import { h, muted, written } from "../lib/dom.js";
import { amount, field } from "../lib/fields.js";
import { tournamentGame } from "../lib/games.js";
import { firstRows } from "../lib/http.js";
import { liveList } from "../lib/sheet.js";
import { guestsIn } from "./guests.js";
import { houseRuleFields, isHouseRule, optionField } from "./option-fields.js";

const MOST_OWN = 20;
const FINISHED_SHOWN = 2;

/** @param {Tournament} cup @param {Player | null} me @returns {Child} */
function standing(cup, me) {
  if (cup.champion) return ["won by ", entrant(cup, cup.champion)];
  if (cup.status === "cancelled") return "cancelled";
  const mine = isOut(cup, me) ? "; you are out" : hasEntered(cup, me) ? "; you are in" : cup.awaited.includes(me?.id) ? "; a place is kept for you" : "";
  const now = cup.status === "open" ? `${cup.entrants.length} of ${cup.options.places} entered` : stageName(cup, cup.stages.length - 1).toLowerCase();
  return now + mine;
}

/** @param {HTMLElement} container @param {Player | null} me */
export function showTournaments(container, me) {
  /** The player's own come first, however many others there are. @param {number} rows */
  async function load(rows) {
    /** @param {Row} query @param {number} most */
    const list = (query, most) => firstRows("/v1/tournaments", { token: me?.token, query }, most);
    const unfinished = ["open", "playing"];
    const [own, others, finished] = await Promise.all([
      Promise.all(me ? unfinished.map((status) => list({ status, player: me.id }, MOST_OWN)) : []),
      Promise.all(unfinished.map((status) => list({ status }, rows))),
      list({ status: "finished" }, FINISHED_SHOWN),
    ]);
    const all = [...own, ...others, finished].flatMap(({ items }) => items);
    return { items: [...new Map(all.map((cup) => [cup.id, cup])).values()], hasMore: others.some((page) => page.hasMore) };
  }
  /** @param {Tournament} cup */
  const line = (cup) => h("li", {},
    h("div", {}, h("b", {}, written(cup.title)), " · ", standing(cup, me), muted("hosted by ", entrant(cup, cup.host), ` · ${cupTerms(cup)}`)),
    h("a", { href: tournamentAddress(cup.id) }, canEnter(cup, me) ? "Enter" : cup.stages.length ? "Bracket" : "See"));
  /** @param {Tournament[]} cups */
  const draw = (cups) => (cups.length ? h("ul", { class: "matches" }, cups.map(line)) : muted("None yet. A tournament is a knockout for a pool of entry fees."));
  liveList(container, { first: 5, load, draw }, { on: /^(Tournament|Pairing|Place|Entrant|Player(Entered|Withdrew))/, seconds: 8 });
}

/** @param {Player} me */
export function tournamentForm(me) {
  const game = tournamentGame();
  // A tournament has no stake, so the form leaves out payouts, and the presets that set them.
  const house = houseRuleFields(game, game.options.filter(isHouseRule), []);
  /** @param {Row} values @param {import("../lib/act-form.js").Send} send */
  async function open({ guests, ...options }, send) {
    const asked = { ...house.amongValues(options), guests: await guestsIn(guests, 63) };
    const { id } = await send("/v1/tournaments", asked, { what: "your new tournament", token: me.token });
    return goTo(tournamentAddress(id));
  }
  return actForm([
    field("Title", "title", { required: true, whole: true }),
    amount("Entry fee", "entry_fee", { value: 100, hint: "You enter too, and pay it now." }),
    amount("Places", "places", { value: 8, hint: "The most who can enter." }),
    amount("Runner-up's percent", "runner_up_percent", { value: 25, hint: "Of the pool. The champion gets the rest." }),
    optionField({ ...game.options.find(({ name }) => name === "rounds"), label: "Rounds a match" }, ""),
    amount("Seconds to move", "turn_seconds", { value: 60, hint: "Then the clock moves for you." }),
    amount("Seconds to sit down", "check_in_seconds", { value: 300, hint: "At each match. Then the clock throws for you." }),
    house.elements,
    field("Keep places for", "guests", { lines: true, rows: 1, hint: "One name to a line." }),
  ], { "Open the tournament": open });
}
