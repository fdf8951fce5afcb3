// Keeps what is typed in a form while its writer looks something up. Clearing the form ends the draft.

import { loadFromTab, saveInTab } from "./tab-storage.js";

/** @param {Control} control @returns {control is HTMLInputElement} */
const isCheckbox = (control) => control.type === "checkbox";

/**
 * @template {HTMLFormElement} F
 * @param {string} key Names the form, and the dispute or player that it is about. @param {F} form
 */
export function withDraft(key, form) {
  const controls = /** @type {Control[]} */ ([...form.querySelectorAll("input, select, textarea")]);
  const draft = loadFromTab(`draft.${key}`) ?? {};
  for (const control of controls.filter(({ name }) => name in draft)) {
    if (isCheckbox(control)) control.checked = draft[control.name];
    else control.value = draft[control.name];
  }
  form.addEventListener("input", () => {
    const typed = controls.map((it) => [it.name, isCheckbox(it) ? it.checked : it.value]).filter(([, value]) => value);
    saveInTab(`draft.${key}`, typed.length ? Object.fromEntries(typed) : null);
  });
  return form;
}

/** @param {string} key */
export const dropDraft = (key) => saveInTab(`draft.${key}`, null);
