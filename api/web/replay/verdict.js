// The replay's verdict: the server's own, this browser's, the witnesses', and the way to a full check.

import { checkEvents } from "../client/src/dice.js";
import { Damaged } from "../client/src/errors.js";
import { id, path } from "../lib/current-match.js";
import { h, muted, name } from "../lib/dom.js";
import { download } from "../lib/downloads.js";
import { count } from "../lib/format.js";
import { button } from "../lib/forms.js";
import { readBlob } from "../lib/http.js";
import { withRetries } from "../lib/retry.js";
import { witnessSection } from "./witnesses.js";

/** @typedef {(version: number) => Child} LinkTo */

/** @param {string} id @param {string} kind @param {Child[]} children */
const line = (id, kind, ...children) => h("p", { id, class: kind }, { good: "✓ ", bad: "✗ " }[kind], children);

/** @param {Replay} replay @param {LinkTo} linkTo */
function serversLine({ verified, findings }, linkTo) {
  if (verified) return line("server-check", "good", "The server ran the rules again, and got exactly these events.");
  return line("server-check", "bad", "Not verified. ", findings.map((it) => [linkTo(it.version), ` (${it.type}): ${it.detail} `]));
}

/** @param {Replay} replay @param {LinkTo} linkTo */
async function browsersLine({ steps, seals }, linkTo) {
  if (!crypto.subtle) {
    return line("browser-check", "muted",
      "This browser could not check the dice: it withholds its cryptography from pages served over plain HTTP. ",
      "Open this page over HTTPS or on localhost, or download the bundle and run the command below.");
  }
  try {
    return agreement(await checkEvents(id, /** @type {Schemas["Event"][]} */ (steps.map((step) => step.event))), seals);
  } catch (error) {
    const { fault, version } = error instanceof Damaged ? error : { fault: "the events cannot be read as a match", version: 1 };
    return line("browser-check", "bad", "This browser's own check failed. ", linkTo(version), `: ${fault}.`);
  }
}

/** @param {import("../client/src/dice.js").DiceCheck} outcome @param {Replay["seals"]} seals */
function agreement({ checked, waiting }, seals) {
  const rest = waiting > 0 && ` The round in play has ${count(waiting, "throw")} whose seed is not yet revealed.`;
  if (!checked) return line("browser-check", "muted", "This browser has no throw to check yet.", rest);
  return line("browser-check", "good", `This browser derived ${count(checked, "throw")} from the revealed seeds${seals ? " and the players' shares" : ""}, and every die agrees.`, rest);
}

/** Which key made the moves of each sealed seat. @param {Replay} replay */
function keysOfSeats({ match, seals, verified }) {
  if (!seals?.length) return [];
  /** @param {Row} it */
  const row = (it) => h("li", {},
    name(match.seats[it.seat].name), " signed ", it.signed_bets > 0 && `${count(it.signed_bets, "bet")} and `, count(it.reveals, "link"),
    it.forfeits > 0 && `, and forfeited ${count(it.forfeits, "round")}`, ". Key: ", h("code", {}, it.key));
  const checked = verified ? " The server has checked every signature, and so does the command below." : "";
  return [muted(`This match is sealed: each player signs their bets, and a link, which is their share of a round's dice.${checked}`), h("ul", { id: "seals" }, seals.map(row))];
}

/** @param {Replay} replay @param {Reading} reading @param {LinkTo} linkTo */
export async function verdict(replay, reading, linkTo) {
  const file = `ceelo-${id.slice(-8)}.json`;
  const key = (await (await withRetries(() => readBlob("/v1/log/key"))).text()).trim();
  const flags = replay.match.ended ? "" : " --partial";
  return [
    serversLine(replay, linkTo),
    await browsersLine(replay, linkTo),
    ...replay.caveats.map((caveat) => h("p", { class: "caveat doubt" }, caveat)),
    ...keysOfSeats(replay),
    button("Download the bundle", () => download(`${path}/bundle`, file, reading)),
    muted("Check its signature, dice and payouts with no server:"),
    h("pre", {}, `ceelo verify ${file} --key ${key}${flags}`),
    ...witnessSection(file.replace(".json", "-cosigned.json"), reading, flags),
  ];
}
