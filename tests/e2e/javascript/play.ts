// A user's program. It prints what it saw, for the test to compare with the server's own record.

import { Client, Damaged, checkDice, moverOf } from "ceelo-client";
import type { Event, FeedItem, FeedPage, Match } from "ceelo-client";

const PAYMENTS = 5;

async function finish(match: Match, players: Client[]): Promise<Match> {
  for (;;) {
    const mover = players.find((player) => player.id === moverOf(match)?.player);
    if (mover === undefined) return match;
    match = await mover.move(match, match.turn?.max);
  }
}

async function readUntilLastPayment(feed: AsyncIterable<FeedPage>): Promise<FeedItem[]> {
  const items: FeedItem[] = [];
  for await (const page of feed) {
    items.push(...page.items);
    if (page.items.some(({ event }) => event.type === "CashCredited" && event.data.kind === "transfer" && event.data.amount === PAYMENTS)) break;
  }
  return items;
}

async function faultOfForged(match: Match, events: Event[]): Promise<string> {
  const forged = structuredClone(events);
  for (const event of forged) {
    if (event.type === "DiceRolled") event.data.dice = event.data.dice.map((die) => (die % 6) + 1);
  }
  try {
    await checkDice(match.id, forged);
    return "none";
  } catch (error) {
    if (error instanceof Damaged) return error.detail;
    throw error;
  }
}

export async function main(url: string): Promise<void> {
  const server = new Client(url);
  const [ada, ben] = await Promise.all([server.register("Ada"), server.register("Ben")]);
  const heard = readUntilLastPayment(await ben.feed({ after: -1 }));

  const plain = await ada.create("ny", { stake: 10, rounds: 3, preset: "chinchiro", turn_seconds: 600 });
  const sealed = await ada.create("street", { buy_in: 100, rounds: 2, sealed: true, private: true, turn_seconds: 600 });
  const matches = [];
  for (const opened of [plain, sealed]) {
    const { invite } = await ada.get("/v1/matches/{id}/invite", { id: opened.id });
    const match = await finish(await ada.start(await ben.join(opened.id, invite ?? undefined)), [ada, ben]);
    const events: Event[] = [];
    for await (const event of ben.items("/v1/matches/{id}/events", { id: match.id, limit: 7 })) events.push(event);
    matches.push({ id: match.id, events, dice: await ben.checkDice(match), forged: await faultOfForged(match, events) });
  }
  for (let amount = 1; amount <= PAYMENTS; amount++) await ada.pay(ben.id, amount, { memo: "Für dich 🎲" });

  console.log(JSON.stringify({ ben: { id: ben.id, token: ben.token }, matches, feed: await heard }));
}
