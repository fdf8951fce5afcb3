// Calls a player to their tournament's table, at the top of whichever page they are on.

import { random } from "../client/src/bytes.js";
import { actButton } from "./act-form.js";
import { goTo, tableAddress } from "./address.js";
import { h, local } from "./dom.js";
import { keepFresh } from "./fresh.js";
import { firstRows } from "./http.js";
import { announce, withdraw } from "./notices.js";
import { problemOf } from "./refusals.js";
import { checkInEnds, ifAbsent } from "./seats.js";

const MOST_INVITATIONS = 200;
const MARK = "● Sit down · ";

/** @param {Match} match @param {Player} me */
function call(match, me) {
  /** @param {import("./act-form.js").Send} send */
  async function sit(send) {
    try {
      await send(`/v1/matches/${match.id}/join`, { seed: random() }, { what: "your sitting down", token: me.token });
    } catch (error) {
      if (problemOf(error)?.code !== "already_seated") throw error;
    }
    return goTo(tableAddress(match.id));
  }
  announce(match.id, "warning",
    h("p", {}, h("b", {}, "Your tournament match is ready."), " Sit down by ", local(checkInEnds(match), "medium"), `, or ${ifAbsent(match)}.`),
    actButton("Sit down", sit));
}

/** @param {Player} me */
export function callToTables(me) {
  /** @type {string[]} */
  let called = [];
  async function look() {
    const { items } = await firstRows("/v1/matches", { token: me.token, query: { guest: "me" } }, MOST_INVITATIONS);
    // The table's own page has the call in its dock.
    const due = items.filter((match) => match.options.tournament && tableAddress(match.id) !== location.pathname);
    const ids = due.map((match) => match.id);
    called.filter((id) => !ids.includes(id)).forEach(withdraw);
    due.filter((match) => !called.includes(match.id)).forEach((match) => call(match, me));
    called = ids;
    document.title = (called.length && !document.title.replace(MARK, "").startsWith("●") ? MARK : "") + document.title.replace(MARK, "");
  }
  keepFresh(look, { on: /^(Pairing|Tournament|Player(Seated|Left))/, seconds: 15, gap: 300, unseen: true });
}
