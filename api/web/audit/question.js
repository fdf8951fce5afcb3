// A question at the desk: its filters, its answer and its exports.

import { address, download, playerCalled } from "../lib/client.js";
import { fill, h, muted } from "../lib/dom.js";
import { field, form } from "../lib/forms.js";
import { plain } from "../lib/words.js";

const ID_OR_HOUSE = /^([0-9a-f-]{36}|house)$/i;
const EXPORTS = { csv: ["Export CSV", "csv"], hledger: ["Export hledger", "journal"] };

export const period = () => [field("Since (UTC)", "since", { type: "date" }), field("Before (UTC)", "until", { type: "date" })];
export const party = (label, name) => field(label, name, { placeholder: "name or id" });
export const oneOf = (label, name, values) =>
  field(label, name, { options: { "": "any", ...Object.fromEntries(values.map((value) => [value, plain(value)])) } });

async function withIds(values) {
  const query = { ...values };
  for (const key of ["player", "with"]) {
    if (query[key] && !ID_OR_HOUSE.test(query[key])) query[key] = (await playerCalled(query[key])).id;
  }
  return query;
}

/** `answer` is given the request's options and the member of staff, and gives what to show. */
export const question = ({ about, filters, answer, formats = [], verb = "Show" }) => ({ staff, given, key }) => {
  const answered = h("div", { class: "stack", id: "answer" });
  const optionsFor = async (values, more) => ({ token: staff.token, query: { ...(await withIds(values)), ...more } });
  const buttons = {
    async [verb](values) {
      history.replaceState(null, "", address(`#${key}`, values));
      fill(answered);
      fill(answered, await answer(await optionsFor(values), staff));
    },
  };
  for (const format of formats) {
    const [label, suffix] = EXPORTS[format];
    buttons[label] = async (values) => download(`/v1/audit/${key}`, `ceelo-${key}.${suffix}`, await optionsFor(values, { format }));
  }
  const asking = form(filters(), buttons);
  for (const control of asking.elements) if (Object.hasOwn(given, control.name)) control.value = given[control.name];
  queueMicrotask(() => asking.requestSubmit()); // once it is in the page
  return [muted(about), asking, answered];
};
