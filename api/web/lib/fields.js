// The fields of a form, each with its label and a place for its error.

import { fill, h } from "./dom.js";

let made = 0;

/** @typedef {HTMLElement & {control: Control}} Field */

/**
 * `options` makes the field a select, and `lines` a textarea. `whole` gives it a whole row, and `hint` explains it.
 * @param {string} label @param {string} name @param {Attributes} attributes @returns {Field}
 */
export function field(label, name, { options, whole, lines, hint, ...rest } = {}) {
  const id = `field-${++made}`;
  const choices = options && (Array.isArray(options) ? options : Object.entries(options)).map(([value, text]) => h("option", { value }, text));
  const attributes = { id, name, autocomplete: "off", "aria-describedby": `${id}-fault ${id}-hint`, ...rest };
  const control = h(choices ? "select" : lines ? "textarea" : "input", attributes, choices);
  if (choices && rest.value) control.value = rest.value;
  const kind = whole || lines ? "whole" : rest.type === "checkbox" ? "checkbox" : "";
  const element = h("div", { class: `field ${kind}`, oninput: () => showFault(control, null) },
    h("label", { for: id }, label),
    control,
    h("span", { id: `${id}-fault`, class: "refusal", role: "alert" }),
    h("span", { id: `${id}-hint`, class: "hint" }, hint));
  return Object.assign(element, { control });
}

/**
 * A field for a whole number. It is a text input, since a browser's number input drops what it cannot read.
 * @param {string} label @param {string} name @param {Attributes} attributes
 */
export const amount = (label, name, { least, most, ...rest } = {}) =>
  field(label, name, { inputmode: "numeric", required: true, "data-number": true, "data-least": least, "data-most": most, ...rest });

/**
 * A row of radio buttons. The first is chosen at the start.
 * @param {string} legend @param {Record<string, string>} labels Each button's label, by its value.
 */
export function choice(legend, labels) {
  const name = `choice-${++made}`;
  const buttons = Object.keys(labels).map((value, n) => h("input", { type: "radio", name, value, checked: n === 0, autocomplete: "off" }));
  const element = h("fieldset", { class: "choice" }, h("legend", {}, legend), buttons.map((it) => h("label", {}, it, labels[it.value])));
  return Object.assign(element, { chosen: () => buttons.find((it) => it.checked).value });
}

/** @param {string} label @param {string} name */
export const date = (label, name) => field(label, name, { type: "date", min: "1970-01-01", max: "9998-12-31" });

/** @param {Control} control @param {string | null | undefined} fault */
export function showFault(control, fault) {
  fill(control.parentElement.querySelector(".refusal"), fault);
  control.setAttribute("aria-invalid", String(Boolean(fault)));
  if (fault) unfoldAround(control);
}

/** @param {Element} element */
function unfoldAround(element) {
  for (let folded; (folded = element.closest("details:not([open])")); ) folded.setAttribute("open", "");
}
