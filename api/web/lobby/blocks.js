// The players whom the viewer blocks.

import { commandForm } from "../lib/command-form.js";
import { h, muted, names } from "../lib/dom.js";
import { field } from "../lib/fields.js";
import { isolated } from "../lib/format.js";
import { firstRows } from "../lib/http.js";
import { liveList } from "../lib/live-lists.js";
import { playerCalled } from "../lib/player-lookup.js";
import { FieldError } from "../lib/refusals.js";

/** @param {HTMLElement} container @param {Player} me */
export function showBlocks(container, me) {
  const { token } = me;
  const list = h("div");

  /** @param {boolean} blocked */
  const setBlock = (blocked) => async (/** @type {Row} */ { player }, /** @type {import("../lib/command-form.js").Send} */ send) => {
    const other = await playerCalled(player, "player");
    if (other.id === me.id) throw new FieldError({ player: "That is you. Name another player." });
    await send("/v1/me/blocks", { player: other.id, blocked }, { what: `your ${blocked ? "blocking" : "unblocking"} of ${isolated(other.name)}`, token });
    return `${blocked ? "Blocked" : "Unblocked"} ${isolated(other.name)}.`;
  };

  const who = field("Player to block or unblock", "player", { required: true, hint: "They cannot pay you, invite you or join what you host." });
  container.append(commandForm([who], { Block: setBlock(true), Unblock: setBlock(false) }, { clears: ["player"] }), list);
  liveList(list, {
    first: 20,
    load: (count) => firstRows("/v1/me/blocks", { token }, count),
    draw: (rows) => (rows.length ? h("p", {}, "You block ", names(rows), ".") : muted("You block nobody.")),
  }, { on: /^BlockChanged/, gap: 300 });
}
