// tsc fails if a line that expects an error has none. This file is never run.

import { Client, Refused } from "ceelo-client";
import type { Event, FeedEvent, Schemas, Vault, WebhookMessage } from "ceelo-client";
import { FileVault } from "ceelo-client/file-vault";

const vault: Vault = new FileVault("secrets");
const client = new Client("http://127.0.0.1:8000", { vault });
const id = "an id";

export async function right(): Promise<[number, string, string, Schemas["Dispute"], Schemas["Match"]]> {
  await client.post("/v1/me/top-up");
  await client.post("/v1/disputes/{id}/assignment", { id });
  const bet = await client.post("/v1/matches/{id}/side-bets", { id, seat: 1, on: "trips", amount: 5 }, { key: "k", query: { invite: "i" } });
  for await (const row of client.items("/v1/scoreboard")) row.name.toUpperCase();
  const [{ seat, on, odds }] = (await client.get("/v1/matches/{id}/side-bets", { id })).offers;
  await client.post("/v1/matches/{id}/side-bets", { id, seat, on, odds, amount: 5 });
  await client.join(id, (await client.get("/v1/matches/{id}/invite", { id })).invite);
  const dispute = await client.post("/v1/disputes", { match: id, reason: "Why?" });
  return [(await client.get("/v1/me")).balance, await client.get("/v1/log/key"), await client.get("/v1/audit/ledger.csv"), dispute, bet.match];
}

export async function wrong(): Promise<void> {
  // @ts-expect-error: a misspelt option.
  await client.create("ny", { stak: 1 });
  // @ts-expect-error: a misspelt game.
  await client.create("nyy");
  // @ts-expect-error: a misspelt house rule inside an object.
  await client.create("ny", { payouts: { trip: 3 } });
  // @ts-expect-error: an option of the wrong type.
  await client.create("ny", { stake: "1" });
  // @ts-expect-error: a quick match cannot be sealed.
  await client.quickMatch("pot", { sealed: true });
  // @ts-expect-error: a misspelt field of a response.
  (await client.me()).balanse;
  // @ts-expect-error: a misspelt route.
  await client.get("/v1/mee");
  // @ts-expect-error: this route is a command.
  await client.get("/v1/transfers");
  // @ts-expect-error: the path needs an id.
  await client.get("/v1/matches/{id}");
  // @ts-expect-error: this route has no parameters.
  await client.get("/v1/me", { limit: 1 });
  // @ts-expect-error: a misspelt filter.
  client.matches({ statu: "open" });
  // @ts-expect-error: this route is not a list.
  client.items("/v1/me");
  // @ts-expect-error: a required field is missing.
  await client.post("/v1/transfers", { to: id });
  // @ts-expect-error: this command has no body.
  await client.post("/v1/matches/{id}/leave", { id, amount: 1 });
  // @ts-expect-error: a move needs the state.
  await client.move(id);
  // @ts-expect-error: a misspelt option of the client.
  new Client("http://127.0.0.1:8000", { tokn: "t" });
}

export function dice(event: Event | FeedEvent): number[] {
  if (event.type === "DiceRolled") return event.data.dice;
  // @ts-expect-error: there is no such event type.
  if (event.type === "DiceRoled") return [];
  // @ts-expect-error: only DiceRolled is known to have dice.
  return event.data.dice;
}

export function onWebhook(message: WebhookMessage): string | number {
  if (message.type === "TurnBegan") return message.data.player;
  if (message.type === "StoreRestored") return message.data.event.data.size;
  // @ts-expect-error: only TurnBegan has a deadline.
  return message.data.deadline;
}

export const balanceIn = (error: unknown): number | undefined => (error instanceof Refused ? error.problem.balance : undefined);
