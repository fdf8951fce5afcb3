// A form that sends commands. It takes one press, and the next only when that one is well over.

import { pause } from "../client/src/retry.js";
import { OutcomeUnknown, sendCommand } from "./commands.js";
import { h } from "./dom.js";
import { form } from "./forms.js";
import { withdraw } from "./notices.js";
import { tellFailure, tellSuccess } from "./outcomes.js";
import { problemOf } from "./refusals.js";

// Longer than a double tap.
const REST_MILLISECONDS = 600;

/** @typedef {typeof sendCommand} Send */

/** Ends a press that sends nothing, and has nothing more to say. */
export class NotConfirmed extends Error {}

/** Says what will happen, and ends the press unless they agree. @param {string} question */
export function requireConfirmation(question) {
  if (!confirm(question)) throw new NotConfirmed();
}

/**
 * As `form`, and each button is also handed the function that sends. `clears` names the boxes to
 * empty after a success, so that a late second press has nothing to send. With "all", nothing of
 * one act is left for the next.
 * @param {Child[]} fields
 * @param {Record<string, (values: Row, send: Send) => Promise<Child | void>>} buttons
 * @param {import("./forms.js").FormOptions & {clears?: string[] | "all"}} manner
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
    withdraw(terms.what); // the outcome of an earlier one must not pass for this one's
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
  rest(); // it may have appeared under a finger that is about to tap again
  return Object.assign(element, { rest });
}

/** @param {string} label @param {(send: Send) => Promise<Child | void>} act @param {import("./forms.js").FormOptions} [formOptions] */
export const commandButton = (label, act, formOptions) => commandForm([], { [label]: (_, send) => act(send) }, formOptions);
