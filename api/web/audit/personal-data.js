// The desk's export and deletion of one player.

import { commandButton, requireConfirmation } from "../lib/command-form.js";
import { download } from "../lib/downloads.js";
import { isolated } from "../lib/format.js";
import { button } from "../lib/forms.js";

/** @param {Row} player @param {string} token */
export const exportButton = ({ id }, token) =>
  button("Export their data", () => download(`/v1/players/${id}/export`, `ceelo-player-${id}.json`, { token }));

/** @param {Row} player @param {string} token @param {(outcome: string) => void} onDone */
export function deletionButton(player, token, onDone) {
  return commandButton("Delete this player", async (send) => {
    const called = isolated(player.name);
    requireConfirmation(`Delete ${called}? They are signed out everywhere, they leave their matches and tournaments, and their cash goes back to the house. Their names, linked providers and text are erased. This cannot be undone.`);
    const { erased, erase_by: deadline } = await send(`/v1/players/${player.id}/deletion`, {}, { what: `your deletion of ${called}`, token });
    onDone(erased ? "Deleted and erased." : `Deleted. An open dispute delays the erasure, until ${deadline.slice(0, 10)} (UTC) at the latest.`);
  }, { quiet: true, kind: "danger" });
}
