// The client against a real server, whose responses some of these tests falsify on their way back.

import assert from "node:assert/strict";
import { mkdtemp } from "node:fs/promises";
import { test } from "node:test";

import { Client, checkDice, moverOf } from "ceelo-client";
import { FileVault } from "ceelo-client/file-vault";

const { CEELO_URL: url, CEELO_CLUB: clubToken } = process.env;
const OTHER = "0".repeat(64);
const realFetch = fetch;

let registered = 0;
const newPlayers = (server = new Client(url)) => Promise.all(["Ada", "Ben"].map((name) => server.register(`${name} ${++registered}`)));
const restarted = (player, options) => new Client(url, { token: player.token, ...options });
const moverIn = (match, players) => players.find((player) => player.id === moverOf(match).player);
const lastOf = (type, events) => events.findLast((event) => event.type === type);

async function listed(rows) {
  const all = [];
  for await (const row of rows) all.push(row);
  return all;
}

async function started([ada, ben], rules, options) {
  return ada.start(await ben.join(await ada.create(rules, { sealed: true, rounds: 2, turn_seconds: 600, ...options })));
}

async function playUntil(match, players, isThere = () => false) {
  while (match.turn && !isThere(match)) match = await moverIn(match, players).move(match, Math.min(match.turn.max, 10));
  return match;
}

/** Passes the events that the server lists through `edit`, and refuses every command. Returns those commands' bodies. */
function cheating(t, edit = () => {}) {
  const bodies = [];
  t.mock.restoreAll();
  t.mock.method(globalThis, "fetch", async (address, request) => {
    if (request.body) {
      bodies.push(JSON.parse(request.body));
      return Response.json({ status: 422, code: "invalid", detail: "No." }, { status: 422, headers: { "Content-Type": "application/problem+json" } });
    }
    const body = await (await realFetch(address, request)).json();
    if (address.includes("/events")) edit(body.items);
    return Response.json(body);
  });
  return bodies;
}

test("a rematch with auto_start needs no start", async () => {
  const players = await newPlayers();
  const [ada, ben] = players;
  const first = await playUntil(await ada.start(await ben.join(await ada.create("ny"))), players);
  assert.equal((await ben.rematch(first, { auto_start: true })).status, "open");
  assert.equal((await ada.rematch(first)).status, "playing");
});

test("a club plays a sealed match, its rematch and a tournament for its members", async () => {
  const club = new Client(url, { token: clubToken });
  const members = (await newPlayers(club)).map(({ id }) => club.member(id));
  const [ada, ben] = members;
  const first = await playUntil(await started(members, "ny", { stake: 5, rounds: 3, preset: "chinchiro" }), members);
  await ben.rematch(first);
  const second = await playUntil(await ben.start(await ada.rematch(first.id)), members);
  assert.deepEqual([second.status, second.rematch_of, (await ada.checkDice(second.id)).waiting], ["finished", first.id, 0]);
  assert.deepEqual((await listed(ada.matches({ player: ada.id, limit: 1 }))).map(({ id }) => id), [second.id, first.id]);
  assert.equal((await ada.draw(await ben.enter(await ada.host("Cup", { entry_fee: 5 })))).status, "playing");
  assert.equal((await ada.leave(await ada.quickMatch("ny", { stake: 7 }))).status, "cancelled");
  await assert.rejects(club.member((await newPlayers())[0].id).me(), { name: "Refused", code: "not_your_member" });
});

test("a fade is signed for one amount, even after a restart", async (t) => {
  const players = await newPlayers();
  const match = await playUntil(await started(players, "street", { buy_in: 100 }), players, ({ turn }) => turn.action === "fade");
  const fader = moverIn(match, players);
  await assert.rejects(fader.move(match, 5000), { code: "amount_out_of_range" });
  await assert.rejects(players.find((it) => it !== fader).move(match, 1), { code: "not_your_turn" });
  await assert.rejects(restarted(fader, { vault: new FileVault(await mkdtemp("vault-")) }).move(match, 1), { name: "NotSigned", code: "no_secret" });
  const sent = cheating(t);
  await assert.rejects(fader.move(match, 3), { code: "invalid" });
  await assert.rejects(restarted(fader).move(match, 4), { name: "NotSigned", code: "already_signed", amount: 3 });
  assert.equal(sent.length, 1);
  t.mock.restoreAll();
  await fader.move(await fader.move(match, 3));
  for (const late of [fader, restarted(fader)]) await assert.rejects(late.move(match, 3), { name: "Refused", code: "stale_version" });
});

test("a start from an outdated state does not spoil the match", async () => {
  const players = await newPlayers();
  const [ada, ben] = players;
  const opened = await ada.create("pot", { stake: 5, rounds: 1, sealed: true, turn_seconds: 600 });
  const full = await ben.join(opened);
  await assert.rejects(ada.start(opened), { code: "stale_version" });
  const match = await ada.start(full);
  await assert.rejects(ada.start(opened), { code: "stale_version" });
  assert.equal((await playUntil(match, players)).status, "finished");
});

test("no link is revealed at a false table", async (t) => {
  const players = await newPlayers();
  const match = await playUntil(await started(players, "street", { buy_in: 100 }), players, ({ round, turn }) => round === 2 && turn.action === "reveal");
  const { seat } = match.turn;
  const lies = [
    [/differ in the terms/, (state) => (state.options.rounds = 1)],
    [/differ in the terms/, (state) => (state.options.ranked = true)],
    [/differ in the round/, (state) => (state.round = 3)],
    [/differ in the seals/, (state) => (state.seats[1 - seat].chain = OTHER)],
    [/not one that you placed/, (state) => state.seats[seat].bet++],
    [/not one that you placed/, (state) => state.seats[seat].bet++, (events) => lastOf("BetPlaced", events).data.amount++],
    [/the seeds give/, () => {}, (events) => (lastOf("DiceRolled", events).data.dice = [7, 7, 7])],
    [/withholds/, () => {}, (events) => events.pop()],
  ];
  for (const [message, editState, editEvents] of lies) {
    const [state, sent] = [structuredClone(match), cheating(t, editEvents)];
    editState(state);
    await assert.rejects(restarted(moverIn(match, players)).move(state), { name: "NotSigned", code: "false_table", message });
    assert.deepEqual(sent, []);
  }
  const sent = cheating(t);
  await assert.rejects(moverIn(match, players).move(match), { code: "invalid" });
  await assert.rejects(moverIn(match, players).move({ ...match, bank: 99 }), { code: "false_table", message: /asks again/ });
  assert.equal(sent.length, 1);
});

test("a match that was asked for as sealed must be sealed", async (t) => {
  const [ada] = await newPlayers();
  t.mock.method(globalThis, "fetch", (address, request) => realFetch(address, { ...request, body: request.body.replace('"sealed":true', '"sealed":false') }));
  await assert.rejects(ada.create("pot", { stake: 5, sealed: true }), { code: "false_table", message: /not sealed/ });
});

test("a forged match fails the check of its dice", async (t) => {
  const players = await newPlayers();
  const match = await playUntil(await started(players, "pot", { stake: 5 }), players);
  const revealed = (events) => lastOf("LinkRevealed", events).data;
  for (const [message, forge] of [
    [/the seeds give/, (events) => (lastOf("DiceRolled", events).data.dice = [7, 7, 7])],
    [/not the one that the server committed to/, (events) => (lastOf("RoundEnded", events).data.server_seed = OTHER)],
    [/not of the seat's chain/, (events) => (revealed(events).link = OTHER)],
    [/not of the seat's chain/, (events) => (revealed(events).link = revealed(events).link.toUpperCase())],
    [/cannot be read/, (events) => (revealed(events).seat = 9)],
    [/out of order/, (events) => events.splice(5, 1)],
    [/withholds/, (events) => events.pop()],
    [/no events/, (events) => events.splice(0)],
    [/differs from the one that you signed/, (events) => events[0].data.options.buy_in++],
  ]) {
    cheating(t, forge);
    await assert.rejects(players[0].checkDice(match), { name: "Damaged", message });
  }
  t.mock.restoreAll();
  await assert.rejects(players[0].checkDice({ ...match, commitment: OTHER }), { name: "Damaged", message: /commitment/ });
  const events = await listed(players[0].items("/v1/matches/{id}/events", { id: match.id }));
  assert.deepEqual(await checkDice(match, events), await players[0].checkDice(match));
});
