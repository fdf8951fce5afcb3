// Checks of a caller's arguments. A program may have no type checker, and a mistake must not pass unnoticed.

import { Unusable } from "./errors.js";
import { isPlain } from "./http.js";

/** @import { Match } from "./index.js" */

/** @param {unknown} text @param {string} what */
export function requirePlain(text, what) {
  if (!isPlain(text) || /^\.+$/.test(String(text))) throw new Unusable(`That is not ${what}: it must be a string of letters, digits, \`.\`, \`_\` and \`-\`.`);
  return String(text);
}

/** @param {{id: string} | string} thing */
export const idOf = (thing) => requirePlain(typeof thing === "string" ? thing : thing?.id, "an id").toLowerCase();

/** @param {Match} match */
export function requireMatch(match) {
  if (!match?.options) throw new Unusable("That is not a match. In the response to a `post`, the match is the field `match`.");
  return match;
}

/** @param {object} unknown The options that are left once the known ones have been taken. */
export function refuseUnknown(unknown) {
  const [name] = Object.keys(unknown);
  if (name) throw new Unusable(`There is no option \`${name}\`.`);
}
