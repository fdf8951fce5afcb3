// Forms that show a refusal as its sentence, next to what caused it.

import { fill, h } from "./dom.js";

export function field(label, name, attributes = {}) {
  const { options, whole, lines, ...rest } = attributes;
  const choices = options && Object.entries(options).map(([value, text]) => h("option", { value }, text));
  const control = h(choices ? "select" : lines ? "textarea" : "input", { name, autocomplete: "off", ...rest }, choices);
  if (choices && rest.value) control.value = rest.value;
  const kind = whole || lines ? "whole" : rest.type === "checkbox" ? "checkbox" : "";
  return h("label", { class: `field ${kind}` }, h("span", {}, label), control);
}

export const amount = (label, name, attributes) =>
  field(label, name, { type: "number", inputmode: "numeric", ...attributes });

function valuesOf(element) {
  const values = {};
  for (const control of element.elements) {
    if (!control.name || control.closest("[hidden]")) continue;
    if (control.type === "checkbox") values[control.name] = control.checked;
    else if (control.value !== "") values[control.name] = control.type === "number" ? +control.value : control.value;
  }
  return values;
}

/**
 * `buttons` maps each label to what it does with the values; the first is the main one.
 * What that gives, if anything, is shown as the outcome. The server does the validating.
 */
export function form(fields, buttons, { quiet = false, ...attributes } = {}) {
  const refusal = h("p", { class: "refusal", role: "alert" });
  const done = h("div", { class: "done", role: "status" });
  const labels = Object.keys(buttons);
  const pressable = labels.map((label, n) => h("button", { value: label, class: n || quiet ? "quiet" : null }, label));

  async function onsubmit(event) {
    event.preventDefault();
    if (element.ariaBusy === "true") return;
    element.ariaBusy = "true";
    [refusal, done].forEach((line) => fill(line));
    try {
      fill(done, await buttons[event.submitter?.value ?? labels[0]](valuesOf(element)));
    } catch (error) {
      fill(refusal, error.message);
    } finally {
      element.ariaBusy = "false";
    }
  }

  const row = h("div", { class: "fields" }, fields, pressable);
  const element = h("form", { novalidate: true, onsubmit, ...attributes }, row, refusal, done);
  return element;
}

export const action = (label, act, options) => form([], { [label]: act }, options);

/** The clipboard is withheld over plain HTTP, so the text is also there to select. */
export function copyable(label, text) {
  const box = field(label, "text", { value: text, readonly: true, onfocus: (event) => event.target.select() });
  async function copy() {
    box.control.select();
    if (!navigator.clipboard) return "Selected: copy it now.";
    await navigator.clipboard.writeText(text);
    return "Copied.";
  }
  return form([box], { Copy: copy }, { quiet: true });
}
