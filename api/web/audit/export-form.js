// The buttons that download a list.

import { download } from "../lib/downloads.js";
import { form } from "../lib/forms.js";

/** @type {Record<string, [string, string]>} */
const FORMATS = { csv: ["Export CSV", "csv"], hledger: ["Export hledger", "journal"] };

/** @typedef {{path: string, formats: string[]}} Exported A list's route, and the formats in which it can be exported. */

/**
 * Exports the rows in view, whatever has been typed or has happened since.
 * @param {string} title For the file's name. @param {Exported} exported @param {Reading} reading
 */
export function exportForm(title, { path, formats }, { token, query }) {
  const file = query.size === undefined ? `ceelo-${title}` : `ceelo-${title}-at-${query.size}`;
  const buttons = formats.map((format) => {
    const [label, suffix] = FORMATS[format];
    return [label, () => download(`${path}.${suffix}`, `${file}.${suffix}`, { token, query })];
  });
  return form([], Object.fromEntries(buttons), { quiet: true });
}
