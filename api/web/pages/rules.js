import { dice } from "../lib/dice.js";
import { byId, fill } from "../lib/dom.js";
import { page } from "../lib/frame.js";
import { patiently } from "../lib/fresh.js";
import { read } from "../lib/http.js";
import { sheet } from "../lib/sheet.js";
import { odds, roll } from "../lib/words.js";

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

/** @param {string} fraction */
function withPercent(fraction) {
  const [over, under] = fraction.split("/").map(Number);
  return `${fraction} (${((100 * over) / under).toFixed(2)}%)`;
}

/** @param {Row} chances */
const edgeOf = ({ contest }) => withPercent(contest.edge);

page(async () => {
  const queries = [{ rules: "ny" }, { rules: "street" }, { rules: "street", players: 3 }, { rules: "pot" }];
  const [ny, street, crowded, { pot }] = await patiently(() => Promise.all(queries.map((query) => read("/v1/odds", { query }))));
  fill(byId("ny-edge"), `The banker's edge is ${edgeOf(ny)}.`);
  fill(byId("street-edge"), `The banker's edge is ${edgeOf(street)}, or ${edgeOf(crowded)} when they roll an ace again.`);
  fill(byId("pot-odds"), `No seat has an edge. Between two, the chance of a shootout is ${withPercent(pot.shootout)}.`);
  fill(byId("rolls"), sheet({
    Roll: (row) => roll(row.result),
    Example: (row) => dice(row.example),
    "With a bank": (row) => MEANINGS[row.result],
    "#Ways in 216": (row) => row.ways,
    "#Chance": (row) => `${row.percent}%`,
    "#Side bet pays": (row) => row.odds && odds(row.odds),
  }, /** @type {Row[]} */ (ny.rolls)));
});
