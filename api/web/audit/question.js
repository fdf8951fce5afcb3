// A question at the desk: its filters, and its answer, which says what it is the answer to.

import { address } from "../lib/address.js";
import { fill, h, muted } from "../lib/dom.js";
import { form } from "../lib/forms.js";
import { patiently } from "../lib/fresh.js";
import { download } from "../lib/http.js";
import { Mistake } from "../lib/refusals.js";
import { remember } from "./carrying.js";
import { inWords, queryFor } from "./filters.js";

const TRIES = 4;
/** @type {Record<string, [string, string]>} */
const EXPORTS = { csv: ["Export CSV", "csv"], hledger: ["Export hledger", "journal"] };

/**
 * @typedef {object} Question
 * @property {string} about
 * @property {() => import("../lib/fields.js").Field[]} filters
 * @property {(reading: Reading, staff: Staff) => Promise<Child>} answer
 * @property {string[]} [formats] In which it can be exported.
 * @property {string} [verb]
 */

/** Of the answer in view, whatever has been typed since. @param {string} key @param {string[]} formats @param {Reading} reading */
function exportForm(key, formats, { token, query }) {
  const file = query.size === undefined ? `ceelo-${key}` : `ceelo-${key}-at-${query.size}`;
  const buttons = formats.map((format) => {
    const [label, suffix] = EXPORTS[format];
    return [label, () => download(`/v1/audit/${key}`, `${file}.${suffix}`, { token, query: { ...query, format } })];
  });
  return form([], Object.fromEntries(buttons), { quiet: true });
}

/** Fills the boxes, and gives what is wrong with each value that its box would drop. @param {Control[]} controls @param {Row} given */
function setFromAddress(controls, given) {
  const asked = controls.filter((control) => Object.hasOwn(given, control.name));
  for (const control of asked) control.value = given[control.name];
  const dropped = asked.filter((control) => control.value !== given[control.name]);
  return Object.fromEntries(dropped.map(({ name, type }) => [name, `The address has “${given[name]}”, and there is no such ${type === "date" ? "date" : "choice"}.`]));
}

/** @param {string} key @param {Question} question @param {Staff} staff @param {Row} given @param {() => void} onAsked */
export function showQuestion(key, { about, filters, answer, formats = [], verb = "Show" }, staff, given, onAsked) {
  const fields = filters();
  const controls = fields.map(({ control }) => control);
  const answered = h("div", { class: "stack", id: "answer" });
  let isFirst = true;

  /** @param {Row} values */
  async function ask(values) {
    const asked = address(`#${key}`, values);
    if (!isFirst && asked !== location.hash) history.pushState(null, "", asked);
    isFirst = false;
    remember(key, controls.map(({ name }) => name), values);
    onAsked();
    const caption = inWords(fields, values);
    fill(answered, await patiently(async () => {
      const reading = { token: staff.token, query: await queryFor(values, staff.token) };
      const found = await answer(reading, staff);
      return [h("p", { id: "asked" }, await caption), formats.length > 0 && exportForm(key, formats, reading), found];
    }, TRIES));
  }

  const asking = form(fields, { [verb]: ask });
  asking.addEventListener("submit", () => fill(answered)); // an old answer must not stand under a refusal
  const faults = setFromAddress(controls, given);
  isFirst = !Object.keys(faults).length;
  if (isFirst) queueMicrotask(() => asking.requestSubmit()); // once it is in the page
  else asking.refuse(new Mistake(faults));
  return [muted(about), asking, answered];
}
