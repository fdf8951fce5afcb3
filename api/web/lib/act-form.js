// A form that sends commands. It takes one press, and the next only when that one is well over.

import { command } from "./acts.js";
import { h } from "./dom.js";
import { form } from "./forms.js";
import { pause } from "./time.js";

// Longer than a double tap.
const REST_MILLISECONDS = 600;

/** @typedef {typeof command} Send */

class Declined extends Error {}

/** Says what will happen, and ends the press unless they agree. @param {string} question */
export function confirmed(question) {
  if (!confirm(question)) throw new Declined();
}

/**
 * As `form`, and each button is also handed the function that sends. `clears` names the boxes to
 * empty after a success, so that a late second press has nothing to send.
 * @param {Child[]} fields
 * @param {Record<string, (values: Row, send: Send) => Promise<Child | void>>} buttons
 * @param {import("./forms.js").Manner & {clears?: string[]}} manner
 */
export function actForm(fields, buttons, { clears = [], ...manner } = {}) {
  const onDoubt = () => element.say(h("span", { class: "doubt" }, "Not known yet. Asking again…"));
  /** @type {Send} */
  const send = (path, body, terms) => command(path, body, { ...terms, onDoubt });

  /** @param {string} label */
  const pressing = (label) => async (/** @type {Row} */ values) => {
    try {
      const outcome = await buttons[label](values, send);
      for (const name of clears) /** @type {Control} */ (element.elements.namedItem(name)).value = "";
      element.dispatchEvent(new Event("input"));
      rest();
      return outcome;
    } catch (error) {
      if (!(error instanceof Declined)) throw error;
    }
  };
  const element = form(fields, Object.fromEntries(Object.keys(buttons).map((label) => [label, pressing(label)])), manner);
  const rest = () => element.hold(pause(REST_MILLISECONDS));
  rest(); // it may have appeared under a finger that is about to tap again
  return Object.assign(element, { rest });
}

/** @param {string} label @param {(send: Send) => Promise<Child | void>} act @param {import("./forms.js").Manner} [manner] */
export const actButton = (label, act, manner) => actForm([], { [label]: (_, send) => act(send) }, manner);
