// Derives every die of a match from its revealed seeds, believing nothing the server says of them.

/** @param {string} hex */
const bytesOf = (hex) => Uint8Array.from(hex.match(/../g) ?? [], (pair) => parseInt(pair, 16));
/** @param {ArrayBuffer} buffer */
const hexOf = (buffer) => Array.from(new Uint8Array(buffer), (b) => b.toString(16).padStart(2, "0")).join("");

/** @param {(message: string) => Promise<ArrayBuffer>} mac @param {string} prefix */
async function throwOf(mac, prefix) {
  for (let block = 0; ; block++) {
    const b = new Uint8Array(await mac(`${prefix}|${block}`)).find((byte) => byte < 216);
    if (b !== undefined) return [Math.floor(b / 36) + 1, (Math.floor(b / 6) % 6) + 1, (b % 6) + 1];
  }
}

/** @param {string} seed @returns {Promise<(message: string) => Promise<ArrayBuffer>>} */
async function keyedBy(seed) {
  const key = await crypto.subtle.importKey("raw", bytesOf(seed), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  return (message) => crypto.subtle.sign("HMAC", key, new TextEncoder().encode(message));
}

/**
 * Gives `{checked, waiting}` in throws, or `{fault, version}` for the first event at fault.
 * @param {string} match @param {LogEvent[]} events
 * @returns {Promise<{checked?: number, waiting?: number, fault?: string, version?: number}>}
 */
export async function checkDice(match, events) {
  let link, seeds, opening;
  let thrown = [];
  let checked = 0;
  let round = 0;
  for (const event of events) {
    const { type, data, version } = event;
    if (type === "MatchCreated") link = data.commitment;
    else if (type === "MatchStarted") seeds = data.seeds;
    else if (type === "RoundStarted") [opening, round] = [event, round + 1];
    else if (type === "DiceRolled") thrown.push(event);
    if (!data.server_seed) continue;

    if (hexOf(await crypto.subtle.digest("SHA-256", bytesOf(data.server_seed))) !== link) {
      return { version, fault: `the seed of round ${round} is not the one that the server committed to` };
    }
    link = data.server_seed;
    const mac = await keyedBy(link);
    const prefix = `${match}|${seeds.join(",")}`;
    if (round === 1) {
      const banker = Number(BigInt(`0x${hexOf(await mac(`${prefix}|banker`))}`) % BigInt(seeds.length));
      if (banker !== opening.data.banker) return { version: opening.version, fault: `the lot gives the first throw to seat ${banker}` };
    }
    for (const [number, roll] of thrown.entries()) {
      const [due, shown] = [await throwOf(mac, `${prefix}|${round}|${number}`), roll.data.dice].map((d) => d.join("-"));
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
