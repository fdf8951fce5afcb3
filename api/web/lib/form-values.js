// Reads a form. What was typed is sent as it was meant, or refused: nothing is guessed or dropped.

import { cash } from "./format.js";
import { FieldError, REQUIRED } from "./refusals.js";

// The zero of Arabic, Persian, Devanagari, Bengali, Thai and full-width digits.
const ZEROS = [0x660, 0x6f0, 0x966, 0x9e6, 0xe50, 0xff10];
const BARE = /^\d+$/;
const THOUSANDS = /^[1-9]\d{0,2}([,.'’\u066c\s])\d{3}(\1\d{3})*$/;
const LAKHS = /^[1-9]\d?(,\d\d)+,\d{3}$/;

/** @param {string} digit */
function western(digit) {
  const zero = ZEROS.find((first) => digit.charCodeAt(0) >= first && digit.charCodeAt(0) <= first + 9);
  return zero ? String(digit.charCodeAt(0) - zero) : digit;
}

/**
 * Returns null unless the text is a whole number. Cash has no fractions, so 1,000 and 1.000 are both a thousand.
 * @param {string} text
 */
export function wholeNumber(text) {
  const typed = text.replace(/\p{Nd}/gu, western).replace(/CC\s*$/i, "").trim();
  if (![BARE, THOUSANDS, LAKHS].some((pattern) => pattern.test(typed))) return null;
  const number = Number(typed.replace(/\D/g, ""));
  return Number.isSafeInteger(number) ? number : null;
}

/** @param {Control} control */
function amountIn(control) {
  const number = wholeNumber(control.value);
  if (number === null) throw new Error("Type a whole number in digits, like 25 or 1,000.");
  const { least, most } = control.dataset;
  if (most && (number < Number(least) || number > Number(most))) throw new Error(`Choose from ${cash(Number(least))} to ${cash(Number(most))}.`);
  if (least && number < Number(least)) throw new Error(`It must be at least ${cash(Number(least))}.`);
  return number;
}

/** Returns undefined for an optional field that is empty. @param {Control} control */
function valueOf(control) {
  if (control instanceof HTMLInputElement && control.type === "checkbox") return control.checked;
  // A browser gives a date that is impossible, or half typed, as an empty one.
  if (control.type === "date" && !control.validity.valid) throw new Error("There is no such date. Check the day, month and year.");
  if (control.value.trim() === "") {
    if (control.required) throw new Error(control instanceof HTMLSelectElement ? "Choose one." : REQUIRED);
    return undefined;
  }
  return "number" in control.dataset ? amountIn(control) : control.value.trim();
}

/**
 * The controls that are not hidden. A group of radio buttons is read by `choice` in fields.js.
 * @param {HTMLElement} form @returns {Control[]}
 */
export const controlsOf = (form) =>
  [...form.querySelectorAll("input:not([type=radio]), select, textarea")].filter((it) => !it.closest(".field[hidden]")).map((it) => /** @type {Control} */ (it));

/** @param {HTMLElement} form */
export function valuesOf(form) {
  /** @type {Row} */
  const values = {};
  /** @type {Record<string, string>} */
  const faults = {};
  for (const control of controlsOf(form)) {
    try {
      const value = valueOf(control);
      if (value !== undefined) values[control.name] = value;
    } catch (error) {
      faults[control.name] = error.message;
    }
  }
  if (Object.keys(faults).length) throw new FieldError(faults);
  return values;
}
