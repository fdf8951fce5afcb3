// The player's disputes, each with its notes, its ruling and its evidence.

import { evidenceOf } from "../evidence/evidence.js";
import { CLAIMANT } from "../evidence/part.js";
import { actForm } from "../lib/act-form.js";
import { subjectAddress, subjectOf, thread } from "../lib/cases.js";
import { complaintForm } from "../lib/complaint.js";
import { h, local, muted, refill } from "../lib/dom.js";
import { field } from "../lib/fields.js";
import { keepFresh } from "../lib/fresh.js";
import { firstRows, read } from "../lib/http.js";
import { liveList } from "../lib/sheet.js";
import { oneReply, unfolding } from "../lib/unfolding.js";
import { capital, cash } from "../lib/words.js";

/** @param {string} id @param {string} token @param {(dispute: Row) => void} onDone */
function noteForm(id, token, onDone) {
  /** @param {Row} values @param {import("../lib/act-form.js").Send} send */
  async function add(values, send) {
    onDone(await send(`/v1/disputes/${id}/notes`, values, { what: "your note on a dispute", token }));
    return "Your note is added.";
  }
  return actForm([field("A note", "note", { lines: true, required: true })], { "Add the note": add }, { quiet: true, clears: ["note"] });
}

/** Made once, so that news does not wipe a note that is being typed. @param {Row} dispute @param {string} token */
function claimCard(dispute, token) {
  const [title, status, notes, path] = [h("h3"), h("p"), h("div"), `/v1/disputes/${dispute.id}`];
  let noted = 0;
  /** @param {Row} it */
  function show(it) {
    if (it.notes.length < noted) return; // an older read, which a note overtook
    noted = it.notes.length;
    refill(status, h("b", {}, capital(it.status)), it.paid > 0 && `. You were paid ${cash(it.paid)} CC.`);
    refill(notes, thread(it, "You", local));
  }
  /** @param {Row} it */
  function showTitle(it) {
    const [subject, href] = [subjectOf(it, "your"), subjectAddress(it)];
    refill(title, "About ", href ? h("a", { href }, subject) : subject);
  }
  const drawEvidence = (/** @type {Row} */ it) => evidenceOf(it, CLAIMANT);
  showTitle(dispute);
  // Only the evidence says which payment. If that cannot be read, the plainer title stays.
  if (dispute.transfer) read(path, { token }).then(showTitle, () => {});
  const element = h("article", { class: "case stack" }, title, status, notes,
    h("details", {}, h("summary", {}, "Say more"), noteForm(dispute.id, token, show)),
    unfolding("Evidence", oneReply(path, { token }, drawEvidence), /^(Cash|Dispute|Suspension|Ranking)/));
  return { element, show };
}

/** What they might appeal against. @param {Player} me */
function standing({ id, token }) {
  const element = h("p", { class: "bad" });
  async function refresh() {
    const { suspended, ranked } = await read(`/v1/players/${id}`, { token });
    const done = [suspended && "suspended you", !ranked && "taken you off the scoreboards"].filter(Boolean).join(" and ");
    refill(element, done ? `An operator has ${done}. You can appeal here, and the evidence will say why it was done.` : null);
  }
  keepFresh(refresh, { on: /^(Suspension|Ranking)/, seconds: 600 });
  return element;
}

/** @param {HTMLElement} container @param {Player} me */
export function showClaims(container, me) {
  const { token } = me;
  const [list, cards] = [h("div"), h("div", { class: "stack" })];
  /** @type {Map<string, ReturnType<typeof claimCard>>} */
  let made = new Map();
  let isLinkedTo = location.hash === "#disputes";
  /** @param {Row[]} rows */
  function draw(rows) {
    made = new Map(rows.map((row) => [row.id, made.get(row.id) ?? claimCard(row, token)]));
    for (const [place, row] of rows.entries()) {
      const { element, show } = made.get(row.id);
      if (cards.children[place] !== element) cards.insertBefore(element, cards.children[place] ?? null);
      show(row);
    }
    while (cards.children.length > rows.length) cards.lastElementChild.remove();
    if (isLinkedTo) container.parentElement.scrollIntoView(); // it was hidden when the browser looked for it
    isLinkedTo = false;
    return !rows.length && muted("A dispute asks whoever runs this server for a ruling. You have none.");
  }
  container.append(standing(me), complaintForm(me.id, token, false), cards, list);
  const query = { order: "newest", evidence: false };
  liveList(list, { first: 10, load: (count) => firstRows("/v1/disputes", { token, query }, count), draw }, { on: /^(Dispute|Complaint)/, seconds: 600, gap: 300 });
}
