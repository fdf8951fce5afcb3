// What the replay and the desk say of witnesses.

import { h, muted, name, names } from "./dom.js";

export const WHAT_A_WITNESS_IS =
  "A witness is another party's server. It cosigns the log only if that extends all that it cosigned before, so it would refuse a second history.";
export const NO_WITNESSES = "This server has no witnesses, so nobody else vouches that it shows everyone the same history.";

/** @type {Record<string, string>} */
const STATUSES = {
  waiting: "has not answered yet",
  ok: "answers",
  slow: "is too slow",
  down: "cannot be reached",
  refused: "does not accept this log",
  wrong: "gives wrong answers",
  ahead: "has seen a longer log than this one",
  inconsistent: "refuses this log as a second history",
  no_url: "is not asked, having no address",
};

/** @param {Row} witness */
export const witnessStatus = ({ status }) => STATUSES[status] ?? status;

/** Whether the witness knows of a history that is not this one. @param {Row} witness */
export const isObjecting = ({ status }) => status === "ahead" || status === "inconsistent";

/** Who has cosigned one match. @param {Row} reply */
export function cosigners({ witnessed, witnesses }) {
  if (!witnesses.length) return muted(NO_WITNESSES);
  const [have, lack] = [true, false].map((wanted) => witnesses.filter((/** @type {Row} */ it) => it.cosigned === wanted));
  return [
    h("p", { class: witnessed && "good" },
      witnessed && "✓ ",
      have.length ? ["By the server's word, this match is cosigned by ", names(have, " and "), witnessed ? "." : ", which is not yet enough."] : "No witness has cosigned this match yet.",
      have.length > 0 && lack.length > 0 && [" Not yet by ", names(lack, " or "), "."]),
    witnesses.filter(isObjecting).map((/** @type {Row} */ it) => h("p", { class: "bad" }, "✗ The witness ", name(it.name), ` ${witnessStatus(it)}.`)),
    muted(WHAT_A_WITNESS_IS),
  ];
}
