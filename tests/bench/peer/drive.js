// node drive.js ceelo|boardgame PORT TABLES SECONDS: prints the commands a second.
//
// One driver for both servers. A table is two connections, which last from match to match and
// parse all that they are told. It has one command under way at a time, and a roll is one throw.
const { randomUUID } = require("node:crypto");
const { once } = require("node:events");
const http = require("node:http");
const { io } = require("socket.io-client");
const WebSocket = require("ws");

const kind = process.argv[2];
const [port, tables, seconds] = process.argv.slice(3).map(Number);
const agent = new http.Agent({ keepAlive: true });

async function request(method, path, body) {
  const headers = { "content-type": "application/json" };
  const asked = http.request({ host: "127.0.0.1", port, method, path, headers, agent });
  const [reply] = await once(asked.end(JSON.stringify(body)), "response");
  let text = "";
  await once(reply.on("data", (piece) => (text += piece)), "end");
  if (reply.statusCode >= 300) throw Error(`${path}: ${reply.statusCode} ${text}`);
  return text;
}

const post = async (path, body) => JSON.parse(await request("POST", path, body));

/** A player on Ceelo's socket, who follows their feed. */
class Player {
  ref = 0;
  heard = 0; // events of matches
  due = 0;

  async connect() {
    const { token } = await post("/v1/players", { name: `P ${randomUUID().slice(-12)}` });
    this.socket = new WebSocket(`ws://127.0.0.1:${port}/v1/socket`);
    await once(this.socket, "open");
    this.socket.send(JSON.stringify({ token }));
    await once(this.socket, "message");
    this.socket.on("message", (text) => this.hear(JSON.parse(text)));
    return this;
  }

  hear({ feed, status, body }) {
    if (status >= 300) throw Error(JSON.stringify(body));
    if (status) this.onReply(body);
    if (!feed) return;
    for (const { event } of feed.items) this.heard += event.stream in feed.matches;
    this.onFeed?.();
  }

  command(path, body) {
    this.socket.send(JSON.stringify({ ref: ++this.ref, post: path, body, key: randomUUID() }));
    return new Promise((resolve) => (this.onReply = resolve));
  }

  async hearAll() {
    while (this.heard < this.due) await new Promise((resolve) => (this.onFeed = resolve));
    if (this.heard > this.due) throw Error(`a feed told ${this.heard} events of ${this.due}`);
  }
}

const ceelo = {
  connect: () => new Player().connect(),

  async *match([host, guest]) {
    const created = await host.command("/v1/matches", { rules: "ny", rounds: 7, stake: 1 });
    const path = `/v1/matches/${created.match.id}`;
    host.due += created.events.length - 1; // a feed has a match from the seating on
    yield;
    let [player, action, body] = [guest, "join", { seed: "guest" }];
    while (player) {
      const { match, events } = await player.command(`${path}/${action}`, body);
      host.due += events.length;
      guest.due += events.length;
      yield;
      [player, action, body] =
        match.status === "open"
          ? [host, "start", { seed: "host" }]
          : [[host, guest][match.turn?.seat], "roll", {}];
    }
  },

  async catchUp(players) {
    await Promise.all(players.map((player) => player.hearAll()));
    await request("GET", "/v1/log/checkpoint"); // it waits for the projections and the tree
  },
};

function told(socket, type, isIt) {
  return new Promise((resolve) => {
    socket.on(type, function listener(match, news) {
      if (!isIt(match, news)) return;
      socket.off(type, listener);
      resolve(news);
    });
  });
}

const boardgame = {
  async connect() {
    const socket = io(`http://127.0.0.1:${port}/ny`, { transports: ["websocket"], forceNew: true });
    await told(socket, "connect", () => true);
    return socket;
  },

  // Its lobby is over HTTP. Creating and the two joinings count as commands, and syncing does not.
  async *match(sockets) {
    const { matchID } = await post("/games/ny/create", { numPlayers: 2 });
    yield;
    const secrets = [];
    let state;
    for (const playerID of ["0", "1"]) {
      const joined = await post(`/games/ny/${matchID}/join`, { playerID, playerName: playerID });
      secrets.push(joined.playerCredentials);
      yield;
      sockets[playerID].emit("sync", matchID, playerID, joined.playerCredentials, 2);
      ({ state } = await told(sockets[playerID], "sync", (id) => id === matchID));
    }
    while (!state.ctx.gameover) {
      const [playerID, version] = [state.ctx.currentPlayer, state._stateID];
      const payload = { type: "roll", args: [], playerID, credentials: secrets[playerID] };
      sockets[playerID].emit("update", { type: "MAKE_MOVE", payload }, version, matchID, playerID);
      const isTheMove = (id, after) => id === matchID && after._stateID === version + 1;
      state = await told(sockets[playerID], "update", isTheMove);
      yield;
    }
  },

  async catchUp() {},
};

async function main(server) {
  const table = () => Promise.all([server.connect(), server.connect()]);
  const seated = await Promise.all(Array.from({ length: tables }, table));
  const started = performance.now();
  let commands = 0;

  async function play(players) {
    for (;;) {
      for (const match = server.match(players); !(await match.next()).done; ) {
        commands += 1;
        if (performance.now() - started > seconds * 1000) return;
      }
    }
  }

  await Promise.all(seated.map(play));
  await server.catchUp(seated.flat());
  console.log((commands * 1000) / (performance.now() - started));
  process.exit();
}

main({ ceelo, boardgame }[kind]);
