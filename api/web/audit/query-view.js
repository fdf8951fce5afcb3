// A view of the desk that runs a query: its filters, and its result under a line that repeats them.

import { address } from "../lib/address.js";
import { fill, h } from "../lib/dom.js";
import { form } from "../lib/forms.js";
import { FieldError } from "../lib/refusals.js";
import { withRetries } from "../lib/retry.js";
import { exportForm } from "./export-form.js";
import { inWords, isTime, queryFor } from "./filters.js";
import { parseAddress } from "./view-state.js";

const TRIES = 4;

/**
 * @typedef {object} QueryView
 * @property {string} [title] The default is the view's name in the address.
 * @property {string} about
 * @property {() => import("../lib/fields.js").Field[]} filters
 * @property {(reading: Reading, staff: Staff) => Promise<Child>} answer
 * @property {import("./export-form.js").Exported} [exported]
 * @property {boolean} [isReport] The view shares its period and parties with the other reports.
 * @property {string} [verb]
 */

/**
 * Fills the fields from the address, and returns an error for each value that its field would drop.
 * @param {Control[]} controls @param {Row} given
 */
function setFromAddress(controls, given) {
  const asked = controls.filter((control) => Object.hasOwn(given, control.name));
  for (const control of asked) {
    if (control.type === "date" && isTime(given[control.name])) control.setAttribute("type", "text");
    control.value = given[control.name];
  }
  const dropped = asked.filter((control) => control.value !== given[control.name]);
  return Object.fromEntries(dropped.map(({ name, type }) => [name, `The address has “${given[name]}”, and there is no such ${type === "date" ? "date" : "choice"}.`]));
}

/** @param {import("../lib/fields.js").Field} field */
const isSet = ({ control }) => (control instanceof HTMLSelectElement ? control.selectedIndex > 0 : control.value !== "");

/**
 * Runs the query in the address. `drawn` resolves when that is answered or refused, and `again` repeats the latest query.
 * @param {string} name This goes into the names of exported files. @param {QueryView} definition @param {Staff} staff @param {(values: Row) => void} [onAsked]
 */
export function queryView(name, { about, filters, answer, exported, verb = "Show" }, staff, onAsked) {
  const { path, given } = parseAddress();
  const fields = filters();
  const answered = h("div", { class: "stack", id: "answer" });
  /** @type {Row | null} */
  let lastAsked = null;

  /** @param {Row} values */
  async function showAnswer(values) {
    lastAsked = values;
    const caption = inWords(fields, values);
    const clearing = fields.some(isSet) && h("a", { href: `#${path}` }, "Clear the filters");
    const content = await withRetries(async () => {
      const reading = { token: staff.token, query: await queryFor(values, staff.token) };
      const found = await answer(reading, staff);
      const summary = h("p", {}, h("span", { id: "asked" }, await caption), " ", clearing);
      return [h("div", { class: "spread" }, summary, exported && exportForm(name, exported, reading)), found];
    }, TRIES);
    if (values === lastAsked) fill(answered, content);
  }
  let isFromAddress = true;
  /** @param {Row} values */
  function ask(values) {
    const asked = address(`#${path}`, values);
    if (!isFromAddress && asked !== location.hash) history.pushState(null, "", asked);
    onAsked?.(values);
    return showAnswer(values);
  }

  const asking = form(fields, { [verb]: ask }, { kind: "filters" });
  asking.addEventListener("submit", () => fill(answered)); // An old result must not stand under a refusal.
  const faults = setFromAddress(fields.map(({ control }) => control), given);
  const drawn = Object.keys(faults).length ? asking.refuse(new FieldError(faults)) : asking.pressMain();
  isFromAddress = false;
  return {
    content: [h("p", { class: "muted note" }, about), asking, answered],
    drawn,
    again: () => lastAsked && showAnswer({ ...lastAsked }).catch(asking.refuse),
  };
}
