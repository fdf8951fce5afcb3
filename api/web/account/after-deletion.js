// What this browser does once its player's account is deleted.

import { reload } from "../lib/address.js";
import { forgetCommand, pendingCommands } from "../lib/commands.js";
import { tellNextPage } from "../lib/notices.js";
import { forgetSeenVersions } from "../lib/seen-versions.js";
import { LINK_UNSAVED, holderOf, storedToken } from "../lib/session.js";
import { browserStore } from "../lib/storage.js";
import { forgetReadMarks } from "../news/read-marks.js";
import { forgetSecret } from "../sealed/secret.js";
import { discardToken } from "./cookie.js";

/** @param {Row} reply */
function farewell({ erased, erase_by: deadline }) {
  if (erased) return "Your account is deleted, and your names and the text that you wrote are erased.";
  const day = new Date(deadline).toLocaleDateString(undefined, { dateStyle: "long" });
  return `Your account is deleted. A dispute is still open, so your names and the text that you wrote will be erased later, by ${day} at the latest.`;
}

/**
 * The next page removes the cookie. Nothing is awaited here, because the dead token can reload this page at any moment.
 * @param {Row} reply
 */
export function finishDeletion(reply) {
  const token = storedToken("player");
  tellNextPage(farewell(reply));
  forgetSecret(reply.id);
  if (holderOf(token) === reply.id) {
    pendingCommands(token).forEach(forgetCommand);
    browserStore.set(LINK_UNSAVED, null);
    forgetReadMarks();
    forgetSeenVersions();
    discardToken();
  }
  return reload();
}
