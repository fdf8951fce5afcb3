// What the replay and the desk say of witnesses.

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
export const standing = ({ status }) => STATUSES[status] ?? status;

/** Whether it knows of a history that is not this one. @param {Row} witness */
export const isObjecting = ({ status }) => status === "ahead" || status === "inconsistent";
