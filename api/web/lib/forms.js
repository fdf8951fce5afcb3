// A form does one thing at a time, and shows each refusal beside its cause.
// A form that sends a command is made by command-form.js.

import { fill, h } from "./dom.js";
import { field, showFault } from "./fields.js";
import { controlsOf, valuesOf } from "./form-values.js";
import { FieldError } from "./refusals.js";

/**
 * @typedef {object} FormOptions
 * @property {boolean} [quiet] No button stands out.
 * @property {boolean} [choose] The buttons are opposites, so Enter in a field presses neither.
 * @property {string[]} [unread] The buttons that do not read the fields.
 * @property {string} [kind] The form's CSS class.
 */

/**
 * `buttons` maps each label to what it does with the values; the first is the main one.
 * Whatever that returns is shown as the outcome.
 * @param {Child[]} fields @param {Record<string, (values: Row) => Child | void | Promise<Child | void>>} buttons @param {FormOptions} formOptions
 */
export function form(fields, buttons, { quiet = false, choose = false, unread = [], kind } = {}) {
  const refusal = h("p", { class: "refusal", role: "alert" });
  const outcome = h("div", { class: "done", role: "status" });
  const labels = Object.keys(buttons);
  const pressable = labels.map((label, n) => h("button", { value: label, class: n || quiet || choose ? "quiet" : null }, label));
  let holds = 0;

  /**
   * Ignores presses until the promise resolves. The buttons are not `disabled`, which would drop the focus.
   * @param {Promise<unknown>} until
   */
  async function hold(until) {
    const mark = () => pressable.forEach((button) => button.setAttribute("aria-disabled", String(holds > 0)));
    holds++;
    mark();
    await until;
    holds--;
    mark();
  }

  /** @param {Error | null} error */
  function refuse(error) {
    const faults = error instanceof FieldError ? error.fields : {};
    const controls = controlsOf(element);
    controls.forEach((control) => showFault(control, faults[control.name]));
    const atFault = controls.filter((control) => faults[control.name]);
    const allShown = atFault.length > 0 && atFault.length === Object.keys(faults).length;
    fill(refusal, !allShown && error?.message);
    fill(outcome);
  }

  /** @param {string} label */
  async function press(label) {
    refuse(null);
    try {
      fill(outcome, (await buttons[label](unread.includes(label) ? {} : valuesOf(element))) || null);
    } catch (error) {
      refuse(error);
    }
    // On a phone, the answer to a button at the foot of the screen is under the tab bar.
    element.querySelector(":is(.refusal, .done):not(:empty)")?.scrollIntoView({ block: "nearest" });
  }

  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    if (!holds) hold(press(event.submitter?.getAttribute("value") ?? labels[0]));
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (event.key !== "Enter" || event.target instanceof HTMLTextAreaElement) return;
    if (event.repeat) event.preventDefault(); // A held key counts as one press.
    if (choose && event.target instanceof HTMLInputElement) {
      event.preventDefault();
      if (!holds) refuse(new Error(`Press “${labels.join("” or “")}”.`));
    }
  }

  const row = h("div", { class: "fields" }, fields, h("div", { class: "buttons" }, pressable));
  const element = h("form", { novalidate: true, class: kind, onsubmit, onkeydown }, row, refusal, outcome);
  return Object.assign(element, { hold, isHeld: () => holds > 0, refuse, pressMain: () => hold(press(labels[0])), say: (/** @type {Child} */ text) => fill(outcome, text) });
}

/** A button that sends no command. @param {string} label @param {() => Child | void | Promise<Child | void>} work */
export const button = (label, work) => form([], { [label]: work }, { quiet: true });

/**
 * A browser has no clipboard API over plain HTTP, so the text is also selected.
 * @param {string} text @param {() => void} select
 */
async function copy(text, select) {
  select();
  try {
    await navigator.clipboard.writeText(text);
    return "Copied.";
  } catch {
    return "Selected: copy it now.";
  }
}

/** @param {string} label @param {string} text */
export function copyable(label, text) {
  const box = field(label, "text", { value: text, readonly: true, onfocus: () => control.select() });
  const control = /** @type {HTMLInputElement} */ (box.control);
  return Object.assign(form([box], { Copy: () => copy(control.value, () => control.select()) }, { quiet: true, kind: "copyable" }), { control });
}

/** @param {string} label @param {HTMLElement} source */
export const copyButton = (label, source) => button(label, () => copy(source.textContent, () => getSelection().selectAllChildren(source)));
