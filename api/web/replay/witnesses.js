// Shows which witnesses have cosigned the match, and refreshes until all have.

import { path } from "../lib/current-match.js";
import { h, muted, refill } from "../lib/dom.js";
import { download } from "../lib/downloads.js";
import { button } from "../lib/forms.js";
import { read } from "../lib/http.js";
import { autoRefresh } from "../lib/refresh.js";
import { cosigners } from "../lib/witnesses.js";

const EVERY_SECONDS = 4;

/** @param {string} file @param {Reading} reading @param {string} flags The flags for `ceelo verify`. */
export function witnessSection(file, reading, flags) {
  const [words, trouble] = [h("div", { id: "witnesses", class: "stack" }), h("p", { class: "refusal" })];
  const offer = h("div", { class: "stack", hidden: true });
  let isSettled = false;
  async function refresh() {
    const reply = await read(`${path}/witnesses`, reading);
    isSettled = reply.witnesses.every((/** @type {Row} */ it) => it.cosigned || it.status === "no_url");
    refill(words, cosigners(reply));
    offer.hidden = !reply.witnessed;
    if (!reply.witnessed || offer.children.length) return;
    offer.append(
      button("Download it cosigned", () => download(`${path}/bundle`, file, { ...reading, query: { ...reading.query, witnessed: true } })),
      muted("Check the cosignatures too, with a policy: a file of your own that lists the witnesses whom you trust."),
      h("pre", {}, `ceelo verify ${file} --policy policy.txt${flags}`),
    );
  }
  autoRefresh(refresh, { seconds: EVERY_SECONDS, isWanted: () => !isSettled, onTrouble: (text) => refill(trouble, text) });
  return [words, trouble, offer];
}
