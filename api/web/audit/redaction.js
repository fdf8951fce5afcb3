// The control with which an operator erases the text of one event.

import { commandForm, requireConfirmation } from "../lib/command-form.js";
import { fill, h } from "../lib/dom.js";
import { field } from "../lib/fields.js";
import { isolated } from "../lib/format.js";

const QUOTED_CHARACTERS = 200;

/**
 * Draws a cell, with the control under it if there is a text and the viewer is an operator.
 * @param {number} position @param {string | null | undefined} text @param {Staff} staff
 * @param {(text: string | null | undefined) => Child} draw Called again with the empty string once the text is erased.
 */
export function redactable(position, text, { role, token }, draw) {
  if (!text || role !== "operator") return draw(text);
  /** @param {Row} values @param {import("../lib/command-form.js").Send} send */
  async function redact({ memo }, send) {
    const quoted = text.length > QUOTED_CHARACTERS ? `${text.slice(0, QUOTED_CHARACTERS)}…` : text;
    requireConfirmation(`Erase “${isolated(quoted)}” for everyone? It cannot be brought back.`);
    await send("/v1/redactions", { position, memo }, { what: `your redaction of the text at position ${position}`, token });
    fill(cell, draw("")).focus();
  }
  const why = field("Why it is redacted", "memo", { required: true, whole: true });
  const cell = h("div", { class: "redactable", tabindex: -1 }, draw(text),
    h("details", {}, h("summary", {}, "Redact"), commandForm([why], { "Erase the text": redact }, { quiet: true })));
  return cell;
}
