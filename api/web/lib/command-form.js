// A form that sends commands. It ignores presses while a command is under way, and briefly afterwards.

import { pause } from "../client/src/retry.js";
import { OutcomeUnknown, sendCommand } from "./commands.js";
import { h } from "./dom.js";
import { form } from "./forms.js";
import { withdraw } from "./notices.js";
import { tellFailure, tellSuccess } from "./outcomes.js";
import { problemOf } from "./refusals.js";

// This is longer than a double tap.
const REST_MILLISECONDS = 600;

/** @typedef {typeof sendCommand} Send */

/** Ends a press without sending anything or showing an error. */
export class NotConfirmed extends Error {}

/** Asks the question, and throws NotConfirmed unless the user agrees. @param {string} question */
export function requireConfirmation(question) {
  if (!confirm(question)) throw new NotConfirmed();
}

/**
 * Works like `form`, but each button also gets the function that sends. `clears` names the fields to
 * empty after a success, so that a late second press has nothing to send. "all" resets the whole
 * form.
 * @param {Child[]} fields
 * @param {Record<string, (values: Row, send: Send) => Promise<Child | void>>} buttons
 * @param {import("./forms.js").FormOptions & {clears?: string[] | "all"}} formOptions
 */
export function commandForm(fields, buttons, { clears = [], ...manner } = {}) {
  /** An outcome that was in doubt, or whose form has gone, is also told at the top of the page. @type {Send} */
  async function send(path, body, terms) {
    let wasInDoubt = false;
    function onDoubt() {
      wasInDoubt = true;
      element.say(h("span", { class: "doubt" }, "Not known yet. Asking again…"));
    }
    const isGone = () => element.getClientRects().length === 0;
    withdraw(terms.what); // The notice about an earlier command must not pass for this one's.
    try {
      const reply = await sendCommand(path, body, { ...terms, onDoubt });
      const isOnTheTable = Boolean(reply.events);
      if (wasInDoubt || (isGone() && !isOnTheTable)) tellSuccess(terms.what, reply);
      return reply;
    } catch (error) {
      if (error instanceof OutcomeUnknown || (problemOf(error) && (wasInDoubt || isGone()))) tellFailure(terms.what, error, terms.token);
      throw error;
    }
  }

  function clear() {
    if (clears === "all") element.reset();
    else for (const name of clears) /** @type {Control} */ (element.elements.namedItem(name)).value = "";
    element.dispatchEvent(new Event("input"));
  }

  /** @param {string} label */
  const pressing = (label) => async (/** @type {Row} */ values) => {
    try {
      const outcome = await buttons[label](values, send);
      clear();
      rest();
      return outcome;
    } catch (error) {
      if (error instanceof OutcomeUnknown) clear();
      if (!(error instanceof NotConfirmed)) throw error;
    }
  };
  const element = form(fields, Object.fromEntries(Object.keys(buttons).map((label) => [label, pressing(label)])), manner);
  const rest = () => element.hold(pause(REST_MILLISECONDS));
  rest(); // The form may have appeared under a finger that is about to tap again.
  return Object.assign(element, { rest });
}

/** @param {string} label @param {(send: Send) => Promise<Child | void>} onPress @param {import("./forms.js").FormOptions} [formOptions] */
export const commandButton = (label, onPress, formOptions) => commandForm([], { [label]: (_, send) => onPress(send) }, formOptions);
