// The player's disputes, each with its notes, its ruling and its evidence.

import { evidenceOf } from "../evidence/evidence.js";
import { CLAIMANT } from "../evidence/part.js";
import { commandForm } from "../lib/command-form.js";
import { complaintForm } from "../lib/complaint-form.js";
import { subjectAddress, subjectOf, thread } from "../lib/disputes.js";
import { h, local, muted, refill } from "../lib/dom.js";
import { field } from "../lib/fields.js";
import { capital, cash } from "../lib/format.js";
import { firstRows, read } from "../lib/http.js";
import { lazySection, oneReply } from "../lib/lazy-section.js";
import { liveList } from "../lib/live-lists.js";
import { autoRefresh } from "../lib/refresh.js";
import { SANCTION_EVENTS, readSanctions } from "../lib/sanctions.js";

/** @param {string} id @param {string} token @param {(dispute: Row) => void} onDone */
function noteForm(id, token, onDone) {
  /** @param {Row} values @param {import("../lib/command-form.js").Send} send */
  async function add(values, send) {
    onDone(await send(`/v1/disputes/${id}/notes`, values, { what: "your note on a dispute", token }));
    return "Your note is added.";
  }
  return commandForm([field("A note", "note", { lines: true, required: true })], { "Add the note": add }, { quiet: true, clears: ["note"] });
}

/** A card is made once, so that a refresh does not wipe a note that is being typed. @param {Row} dispute @param {string} token */
function claimCard(dispute, token) {
  const [title, status, notes, path] = [h("h2"), h("p"), h("div"), `/v1/disputes/${dispute.id}`];
  let noted = 0;
  /** @param {Row} it */
  function show(it) {
    if (it.notes.length < noted) return; // A note has overtaken this older read.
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
  const element = h("article", { class: "case stack", id: dispute.id }, title, status, notes,
    h("details", {}, h("summary", {}, "Say more"), noteForm(dispute.id, token, show)),
    lazySection("Evidence", oneReply(path, { token }, drawEvidence), /^(Cash|Dispute|Suspension|Ranking)/));
  return { element, show };
}

/** The sanctions that the player is under, and might appeal against. @param {Player} me @param {() => void} onAppeal */
function sanctionsInForce(me, onAppeal) {
  const element = h("div", { class: "stack", id: "sanctions" });
  async function refresh() {
    const sanctions = await readSanctions(me);
    refill(element,
      sanctions.map(({ text, time }) => [h("p", { class: "bad" }, text()), muted("Decided on ", local(time), ".")]),
      sanctions.length > 0 && h("p", {}, h("button", { onclick: onAppeal }, "Write an appeal")));
  }
  autoRefresh(refresh, { on: SANCTION_EVENTS, seconds: 600 });
  return element;
}

/** @param {HTMLElement} container @param {Player} me */
export function showDisputes(container, me) {
  const { token } = me;
  const [list, cards] = [h("div"), h("div", { class: "stack" })];
  /** @type {Map<string, ReturnType<typeof claimCard>>} */
  let made = new Map();
  let isFirstDraw = true;
  /** @param {Row[]} rows */
  function draw(rows) {
    made = new Map(rows.map((row) => [row.id, made.get(row.id) ?? claimCard(row, token)]));
    for (const [place, row] of rows.entries()) {
      const { element, show } = made.get(row.id);
      if (cards.children[place] !== element) cards.insertBefore(element, cards.children[place] ?? null);
      show(row);
    }
    while (cards.children.length > rows.length) cards.lastElementChild.remove();
    // The dispute in the address was not there yet when the browser looked for it.
    if (isFirstDraw) made.get(location.hash.slice(1))?.element.scrollIntoView();
    isFirstDraw = false;
    return !rows.length && muted("A dispute asks whoever runs this server for a ruling. You have none.");
  }
  const complaint = complaintForm(me.id, token, false);
  container.append(sanctionsInForce(me, complaint.beginAppeal), complaint, cards, list);
  const query = { order: "newest", evidence: false };
  liveList(list, { first: 20, load: (count) => firstRows("/v1/disputes", { token, query }, count), draw }, { on: /^(Dispute|Complaint)/, seconds: 600, gap: 300 });
}
