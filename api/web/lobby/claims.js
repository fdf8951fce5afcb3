// The player's disputes, each with its notes, its ruling and its evidence.

import { replayAddress } from "../lib/address.js";
import { noteForm, subjectOf, thread } from "../lib/cases.js";
import { complaintForm } from "../lib/complaint.js";
import { h, local, muted, name, refill } from "../lib/dom.js";
import { firstRows, read } from "../lib/http.js";
import { liveList } from "../lib/sheet.js";
import { unfolding } from "../lib/unfolding.js";
import { capital, cash } from "../lib/words.js";

/** Made once, so that news does not wipe a note that is being typed. @param {string} id @param {string} token */
function claimCard(id, token) {
  const [title, ruling, notes] = [h("h3"), h("div"), h("div")];
  const evidence = unfolding("Evidence", async () => h("pre", {}, (await read(`/v1/disputes/${id}`, { token })).evidence.text));
  let noted = 0;
  /** @param {Row} it */
  function show(it) {
    if (it.notes.length < noted) return; // an older read, which a note overtook
    if (it.notes.length > noted) evidence.refresh();
    noted = it.notes.length;
    const subject = subjectOf(it, "your");
    refill(title, "About ", it.match ? h("a", { href: replayAddress(it.match, { round: it.round }) }, subject) : subject);
    refill(ruling, h("p", {}, h("b", {}, capital(it.status)), it.note && [": ", name(it.note)], it.paid > 0 && ` (${cash(it.paid)} CC paid)`));
    refill(notes, thread(it, "You", local));
  }
  const element = h("article", { class: "case stack" }, title, ruling, notes,
    h("details", {}, h("summary", {}, "Say more"), noteForm(id, token, show)), evidence);
  return { element, show };
}

/** @param {HTMLElement} container @param {Player} me */
export function showClaims(container, { id, token }) {
  const [list, cards] = [h("div"), h("div", { class: "stack" })];
  /** @type {Map<string, ReturnType<typeof claimCard>>} */
  const made = new Map();
  /** @param {Row[]} rows */
  function draw(rows) {
    for (const [place, row] of rows.entries()) {
      if (!made.has(row.id)) {
        made.set(row.id, claimCard(row.id, token));
        cards.insertBefore(made.get(row.id).element, cards.children[place] ?? null);
      }
      made.get(row.id).show(row);
    }
    return !rows.length && muted("A dispute asks whoever runs this server for a ruling. You have none.");
  }
  container.append(complaintForm(id, token, false), cards, list);
  const query = { subject: "any", order: "newest", evidence: false };
  // Every card stays current, even one that newer disputes have pushed past the first page.
  const load = (/** @type {number} */ count) => firstRows("/v1/disputes", { token, query }, Math.max(count, made.size + 1));
  liveList(list, { first: 10, load, draw }, { on: /^(Dispute|Complaint)/, seconds: 600, gap: 300 });
}
