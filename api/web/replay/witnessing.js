// Which witnesses have cosigned the match. It stays current until all have.

import { h, muted, refill } from "../lib/dom.js";
import { button } from "../lib/forms.js";
import { keepFresh } from "../lib/fresh.js";
import { download, read } from "../lib/http.js";
import { path } from "../lib/match.js";
import { cosigners } from "../lib/witnesses.js";

const EVERY_SECONDS = 4;

/** @param {string} file @param {Reading} reading @param {string} flags Of `ceelo verify`. */
export function witnessing(file, reading, flags) {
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
  keepFresh(refresh, { seconds: EVERY_SECONDS, isWanted: () => !isSettled, onTrouble: (text) => refill(trouble, text) });
  return [words, trouble, offer];
}
