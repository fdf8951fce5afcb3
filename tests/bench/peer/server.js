// node server.js PORT: `ny` for two on boardgame.io, in memory. It saves and proves nothing.
const { Origins, Server } = require("boardgame.io/server");

const ROUNDS = 7;
const [LOSES, WINS] = [1, 6];

/** WINS, LOSES, a point between them, or null for a throw that must be made again. */
function worth(dice) {
  const [low, middle, high] = dice.toSorted();
  if (low === high) return WINS;
  if (low === middle) return high;
  if (middle === high) return low;
  if (low === 4) return WINS;
  return high === 3 ? LOSES : null;
}

function settle(G, winner) {
  G.seats[winner].score += 1;
  G.seats[winner].stack += 1;
  G.seats[1 - winner].stack -= 1;
  G.banker = 1 - G.banker;
}

function roll({ G, playerID, random, events }) {
  G.dice = random.D6(3);
  const [seat, result] = [Number(playerID), worth(G.dice)];
  if (result === null) return;
  if (G.point === null && result !== WINS && result !== LOSES) {
    G.point = result;
  } else {
    if (result !== G.point) settle(G, result > (G.point ?? LOSES) ? seat : 1 - seat);
    G.point = null;
    G.round += 1;
  }
  const next = G.point === null ? G.banker : 1 - G.banker;
  if (next !== seat) events.endTurn({ next: String(next) });
}

const ny = {
  name: "ny",
  disableUndo: true,
  setup: () => ({
    round: 1,
    banker: 0,
    point: null,
    dice: null,
    seats: [0, 1].map(() => ({ stack: ROUNDS, score: 0 })),
  }),
  moves: { roll: { move: roll, client: false } },
  endIf: ({ G }) => (G.round > ROUNDS ? { scores: G.seats.map((it) => it.score) } : undefined),
};

Server({ games: [ny], origins: [Origins.LOCALHOST] }).run({
  port: { host: "127.0.0.1", port: Number(process.argv[2]) },
});
