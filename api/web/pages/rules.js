import { dataTable } from "../lib/data-table.js";
import { dice } from "../lib/dice.js";
import { byId, fill, h, muted } from "../lib/dom.js";
import { odds, roll, sentences } from "../lib/format.js";
import { gameTitle, games, houseRulesInFull, loadGames } from "../lib/games.js";
import { read } from "../lib/http.js";
import { edgeInWords, percent } from "../lib/odds.js";
import { page, showVisitor } from "../lib/page.js";
import { withRetries } from "../lib/retry.js";

/** @type {Record<string, string>} */
const MEANINGS = {
  four_five_six: "Wins outright",
  trips: "Wins outright",
  pair_six: "Wins outright",
  point: "The odd die, 2 to 5, is the point. The higher point wins",
  pair_one: "Loses outright",
  one_two_three: "Loses outright",
  no_point: "Roll again",
};

/** @param {Row} query */
const oddsFor = (query) => withRetries(() => read("/v1/odds", { query }));

/** @param {{label: string, help: string}[]} items */
const definitions = (items) => h("dl", {}, items.map(({ label, help }) => [h("dt", {}, label), h("dd", {}, help)]));

/** Whether every game has the option, and defines it alike. @param {Setting} setting */
const isShared = ({ name, help }) => games.every((game) => game.options.some((it) => it.name === name && it.help === help));

/** @param {Game} game */
async function sectionFor(game) {
  const { name: rules } = game;
  const [ofTwo, ofThree, ...ofPresets] = await Promise.all([{}, { players: 3 }, ...game.presets.map(({ name }) => ({ preset: name }))].map((query) => oddsFor({ rules, ...query })));
  const [edge, crowdedEdge] = [ofTwo, ofThree].map(edgeInWords);
  const own = game.options.filter((option) => !isShared(option)).flatMap((option) => [option, ...option.members]);
  return h("section", { class: "card stack", id: rules },
    h("h2", {}, gameTitle(rules)),
    h("p", {}, game.help),
    game.steps.length > 0 && h("ol", { class: "steps" }, game.steps.map((step) => h("li", {}, step))),
    edge && muted(sentences(edge, crowdedEdge !== edge && `With three or more in the game: ${crowdedEdge}`, ofTwo.pot && `Between two, the chance of a shootout is ${percent(ofTwo.pot.shootout)}.`)),
    game.presets.map((preset, n) => [h("h3", {}, preset.title), h("p", {}, preset.help), muted(sentences(houseRulesInFull(game, preset.options), edgeInWords(ofPresets[n])))]),
    h("details", {}, h("summary", {}, "Its moves, options and house rules"), definitions([...game.moves, ...own])));
}

page(async () => {
  await Promise.all([showVisitor(), loadGames()]);
  const [{ rolls }, ...sections] = await Promise.all([oddsFor({}), ...games.map(sectionFor)]);
  fill(byId("games"), sections);
  fill(byId("shared-options"), definitions(games[0].options.filter(isShared)));
  fill(byId("rolls"), dataTable({
    Roll: (row) => roll(row.result),
    Example: (row) => dice(row.example),
    "With a bank": (row) => MEANINGS[row.result],
    "#Ways in 216": (row) => row.ways,
    "#Chance": (row) => `${row.percent}%`,
    "#Side bet pays": (row) => row.odds && odds(row.odds),
  }, /** @type {Row[]} */ (rolls)));
  // The browser looked for the address's section before the games were there.
  document.getElementById(location.hash.slice(1))?.scrollIntoView();
});
