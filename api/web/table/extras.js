// Beside the table: its talk, its invite link and its terms.

import { PRIVATE_WARNING, invitation } from "../lib/current-match.js";
import { byId, fill, h, muted } from "../lib/dom.js";
import { field } from "../lib/fields.js";
import { copyable } from "../lib/forms.js";
import { gameCalled, houseRulesInFull, terms } from "../lib/games.js";
import { isPlaybackWanted, setPlaybackWanted } from "./playback.js";

export const MAX_TALK = 500;

/** Returns the function that adds a frame's sentence. The list scrolls to its end, unless the reader has scrolled up. */
export function talk() {
  const [list, box] = [byId("talk"), byId("talk").parentElement];
  let follows = true;
  let scrolling = 0;
  box.addEventListener("scroll", () => scrolling || (follows = box.scrollHeight - box.scrollTop - box.clientHeight < 40));
  function scroll() {
    if (follows) box.scrollTop = box.scrollHeight;
    scrolling = 0;
  }
  return (/** @type {Frame} */ frame) => {
    list.append(h("li", { class: frame.type }, frame.says));
    if (list.children.length > MAX_TALK) list.firstChild.remove();
    byId("earlier").hidden = frame.version <= MAX_TALK;
    scrolling ||= requestAnimationFrame(scroll);
  };
}

/** @param {Match} match @param {Reading} reading */
export async function showExtras(match, reading) {
  /** @param {Event} event */
  const onchange = (event) => setPlaybackWanted(/** @type {HTMLInputElement} */ (event.target).checked);
  const houseRules = houseRulesInFull(gameCalled(match.rules), match.options);
  fill(byId("options"),
    field("Show the throws one by one", "show", { type: "checkbox", checked: isPlaybackWanted(), onchange }),
    muted(terms(match)),
    houseRules && muted(houseRules),
    muted("The server committed to its dice as ", h("code", {}, match.commitment)));
  const { url } = await invitation(match, reading);
  fill(byId("invite"), copyable("Invite link", url), match.options.private && muted(PRIVATE_WARNING));
}
