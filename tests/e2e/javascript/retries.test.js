// The client's retries, against a server whose responses each test lists.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { inspect } from "node:util";

import { Client, checkDice } from "ceelo-client";

const json = (value) => (response) => response.writeHead(200, { "Content-Type": "application/json" }).end(JSON.stringify(value));
const problem = (status, headers) => (response) =>
  response.writeHead(status, { "Content-Type": "application/problem+json", ...headers }).end(JSON.stringify({ status, code: `code_${status}`, detail: "No." }));
const plain = (status, headers, body) => (response) => response.writeHead(status, headers).end(body);
const cut = (response) => response.destroy();
const silence = () => {};

/** The last response is repeated. */
async function serving(t, responses, options) {
  const requests = [];
  const server = createServer((request, response) => responses[Math.min(requests.push(request), responses.length) - 1](response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return { requests, server, client: new Client(`http://127.0.0.1:${server.address().port}/dice/`, options) };
}

/** Makes each pause end at once, and returns the list of their lengths. */
function skippingPauses(t) {
  const [pauses, setTimer] = [[], setTimeout];
  t.mock.method(globalThis, "setTimeout", (action, milliseconds, ...rest) => {
    if (action.name !== "end") return setTimer(action, milliseconds, ...rest);
    pauses.push(milliseconds);
    return setTimer(action, 0);
  });
  return pauses;
}

test("every retry has the same key, and waits as long as Retry-After says", async (t) => {
  const pauses = skippingPauses(t);
  const inAnHour = new Date(Date.now() + 3_600_000).toUTCString();
  const responses = [problem(429, { "Retry-After": "30" }), plain(502, { "Retry-After": inAnHour }), cut, plain(200, {}, "{"), json({ id: "row" })];
  const { client, requests } = await serving(t, responses, { patience: Infinity });
  assert.equal(await client.pay("ben", 5), "row");
  assert.equal(new Set(requests.map((it) => `${it.url} ${it.headers["idempotency-key"]}`)).size, 1);
  assert.equal(requests[0].url, "/dice/v1/transfers");
  assert.deepEqual([pauses.length, pauses[0] >= 30_000, pauses[1] > 3_000_000, pauses[2] <= 5000], [4, true, true, true]);
});

const OUTCOMES = {
  "a refusal is not retried": [[problem(409)], { name: "Refused", status: 409, code: "code_409" }, 1],
  "a refusal after a lost reply is final": [[cut, problem(409)], { name: "Refused" }, 2],
  "a 401 after a lost reply leaves the outcome unknown": [[cut, problem(401)], { name: "Unreachable", key: "mine" }, 2],
  "a rate limit that outlasts the patience is a refusal": [[problem(429, { "Retry-After": "999" })], { name: "Refused", status: 429 }, 1],
  "the same after a lost reply is not": [[cut, problem(429, { "Retry-After": "999" })], { name: "Unreachable", key: "mine" }, 2],
  "a 503 that outlasts the patience leaves the outcome unknown": [[problem(503, { "Retry-After": "999" })], { name: "Unreachable" }, 1],
  "another server's 404 points at the URL": [[plain(404)], { name: "Unusable", message: /status 404.*check the URL/ }, 1],
  "a redirect is not followed": [[plain(301, { Location: "/elsewhere" })], { name: "Unusable", message: /status 301/ }, 1],
};
for (const [name, [responses, error, attempts]] of Object.entries(OUTCOMES)) {
  test(name, async (t) => {
    skippingPauses(t);
    const { client, requests } = await serving(t, responses);
    await assert.rejects(client.pay("ben", 5, { key: "mine" }), error);
    assert.equal(requests.length, attempts);
  });
}

test("a reply that never comes times out", async (t) => {
  const { client, server } = await serving(t, [silence], { patience: 0 });
  const timers = t.mock.method(globalThis, "setTimeout");
  const reading = client.me();
  await once(server, "request");
  timers.mock.calls.find((call) => call.arguments[1] === 7000).arguments[0]();
  await assert.rejects(reading, { name: "Unreachable", message: /silent for 7 seconds/ });
});

test("an export that is cut short is read again, and a web page is no response", async (t) => {
  const csv = (text) => plain(200, { "Content-Type": "text/csv" }, text);
  const { client } = await serving(t, [csv("a\n\nEXPORT CUT SHORT, FETCH IT AGAIN: Gone.\n"), csv("a\nb\n"), plain(200, { "Content-Type": "text/html" })]);
  assert.equal(await client.get("/v1/audit/ledger.csv"), "a\nb\n");
  await assert.rejects(client.me(), { name: "Unusable", message: /web page/ });
});

test("a signal stops a feed that is waiting", async (t) => {
  const { client, server } = await serving(t, [json({ items: [], after: 3, log: "log" }), silence]);
  const stop = new AbortController();
  const waiting = (await client.feed({ signal: stop.signal })).next();
  const [request] = await once(server, "request");
  stop.abort();
  await assert.rejects(waiting, { name: "AbortError" });
  assert.equal(request.url, "/dice/v1/me/feed?after=3&log=log&wait=25");
});

test("bad input is explained, and nothing is sent", async (t) => {
  const { client, requests } = await serving(t, [json({})], { token: "ada.s3cret\r\n" });
  const url = "http://127.0.0.1";
  for (const [work, message] of [
    [() => new Client("127.0.0.1:8000"), /scheme and a host/],
    [() => new Client("http://ada:password@127.0.0.1"), /no query or password/],
    [() => new Client(url, "a.token"), /as an option/],
    [() => new Client(url, { tokn: "a.token" }), /no option `tokn`/],
    [() => new Client(url, { token: "Bearer a.token" }), /not a token/],
    [() => new Client(url, { patience: NaN }), /patience/],
    [() => new Client(url, { vault: "folder" }), /FileVault/],
    [() => client.get("v1/me"), /begin with a slash/],
    [() => client.get("/v1/matches/{id}"), /not an id/],
    [() => client.match(".."), /not an id/],
    [() => client.move("an-id"), /state/],
    [() => client.pay("ben", 1, { key: "🎲" }), /idempotency key/],
    [() => client.member("kim").feed({ socket: true }), /long polling/],
  ]) {
    await assert.rejects(async () => work(), { name: "Unusable", message });
  }
  assert.deepEqual([requests, client.token], [[], "ada.s3cret"]);
  assert.doesNotMatch(inspect(client) + JSON.stringify(client), /s3cret/);
});

test("a mistaken argument is named, and nothing is sent", async (t) => {
  const { client, requests } = await serving(t, [json({})]);
  for (const [mistake, message] of [
    [() => client.post("/v1/transfers", {}, { idempotencyKey: "k" }), /no option `idempotencyKey`/],
    [() => client.get("/v1/me", {}, { sigal: null }), /no option `sigal`/],
    [() => client.items("/v1/matches", {}, { limit: 1 }).next(), /no option `limit`/],
    [() => client.pay("ben", 5, "thanks"), /memo as an option/],
    [() => client.move({ match: {} }), /not a match/],
    [() => client.join(undefined), /not a match/],
    [() => checkDice("m", [{ stream: "m", version: 2 }]), /must begin with this match's first/],
  ]) {
    await assert.rejects(mistake, { name: "Unusable", message });
  }
  assert.equal(requests.length, 0);
});
