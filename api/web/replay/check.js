// Derives every die of a match from its revealed seeds and links, believing nothing the server says of them.

import { bytesOf, keyedBy, roundsBack, sha256 } from "../lib/bytes.js";

/** @param {(message: string) => Promise<string>} mac @param {string} prefix */
async function throwOf(mac, prefix) {
  for (let block = 0; ; block++) {
    const b = bytesOf(await mac(`${prefix}|${block}`)).find((byte) => byte < 216);
    if (b !== undefined) return [Math.floor(b / 36) + 1, (Math.floor(b / 6) % 6) + 1, (b % 6) + 1];
  }
}

/**
 * Gives `{checked, waiting}` in throws, or `{fault, version}` for the first event at fault.
 * @param {string} match @param {LogEvent[]} events
 * @returns {Promise<{checked?: number, waiting?: number, fault?: string, version?: number}>}
 */
export async function checkDice(match, events) {
  let committed, seeds, opening, isSealed;
  /** Each seat's latest link in a sealed match, which is its chain until it reveals one. @type {{link: string, round: number}[]} */
  const links = [];
  let thrown = [];
  let checked = 0;
  let round = 0;
  for (const event of events) {
    const { type, data, version } = event;
    if (type === "MatchCreated") [committed, isSealed] = [data.commitment, data.options.sealed];
    else if (type === "SeatSealed") links[data.seat] = { link: data.chain, round: 0 };
    else if (type === "PlayerLeft" && !seeds) links.splice(data.seat, 1);
    else if (type === "MatchStarted") seeds = data.seeds;
    else if (type === "RoundStarted") [opening, round] = [event, round + 1];
    else if (type === "DiceRolled") thrown.push(event);
    else if (type === "LinkRevealed") {
      const before = links[data.seat];
      if ((await roundsBack(data.link, round - before.round)) !== before.link) return { version, fault: "this link is not of the seat's chain" };
      links[data.seat] = { link: data.link, round };
    }
    if (!data.server_seed) continue;

    if ((await sha256(bytesOf(data.server_seed))) !== committed) {
      return { version, fault: `the seed of round ${round} is not the one that the server committed to` };
    }
    committed = data.server_seed;
    const mac = await keyedBy(committed);
    const shares = isSealed ? links.map((it) => (it.round === round ? it.link : "")) : seeds;
    if (round === 1) {
      const banker = Number(BigInt(`0x${await mac(`${match}|${seeds.join(",")}|banker`)}`) % BigInt(seeds.length));
      if (banker !== opening.data.banker) return { version: opening.version, fault: `the lot gives the first throw to seat ${banker}` };
    }
    for (const [number, roll] of thrown.entries()) {
      const [due, shown] = [await throwOf(mac, `${match}|${shares.join(",")}|${round}|${number}`), roll.data.dice].map((d) => d.join("-"));
      if (due !== shown) return { version: roll.version, fault: `the seeds give ${due}, not ${shown}` };
    }
    checked += thrown.length;
    thrown = [];
  }
  if (events.at(-1).type === "MatchFinished" && thrown.length) {
    return { version: thrown[0].version, fault: "the match ended without revealing this throw's seed" };
  }
  return { checked, waiting: thrown.length };
}
