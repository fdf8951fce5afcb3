// The API's refusals in the pages' wording. An unknown one is shown as it came.

import { AttemptFailed } from "../client/src/http.js";
import { isTransientStatus } from "../client/src/retry.js";
import { cash, odds } from "./format.js";

const SIGNED_OUT = "You are not signed in, or your sign-in has ended. Sign in again.";
const MOVED_ON = "The table has moved on. Look again, then choose.";

/** @type {Record<string, string>} */
const BY_CODE = {
  token_required: SIGNED_OUT,
  invalid_token: SIGNED_OUT,
  wrong_role: "Your sign-in does not allow that.",
  suspended: "You are suspended, so you cannot do that. Your news has the reason, and a link to appeal.",
  not_your_turn: "It is not your turn.",
  wrong_action: MOVED_ON,
  wrong_round: MOVED_ON,
  stale_version: MOVED_ON,
  bet_not_offered: "That bet is no longer on offer.",
  already_disputed: "There is a dispute about that already. Add a note to that one.",
  rebuilding: "The server is rebuilding its lists. Play goes on meanwhile.",
  account_deleted: "That player has deleted their account.",
  registration_closed: "This server takes new players only through an identity provider. Reload this page to sign in with one.",
  provider_unavailable: "The sign-in provider is not answering. Try again in a few minutes.",
  invalid_id_token: "The provider's answer has expired or was not accepted. Start again.",
  already_reversed: "This payment has already been reversed.",
  already_redacted: "That text is already erased.",
  body_too_large: "That is too long to send.",
};
/** The field that causes each of these refusals, which do not name one. @type {Record<string, string>} */
const FIELD_OF = { name_taken: "name", insufficient_funds: "amount", amount_out_of_range: "amount" };

export const REQUIRED = "Fill this in.";

/** @param {string} text */
function reworded(text) {
  if (/^(Missing data for required field|Must not be blank)/.test(text)) return REQUIRED;
  if (/^Must be (an id \(|house, wallet:|a player's id)/.test(text)) return "That is not an id. Copy the whole of one.";
  return text;
}

/** @param {Problem} problem */
function sentence({ code, detail, errors, odds: quoted, paid }) {
  if (errors) return Object.values(errors).flat().map(reworded).join(" ");
  if (code === "odds_changed") return `The odds have changed to ${odds(quoted)}, so no bet was placed.`;
  if (code === "already_compensated") return `A ruling has already paid ${cash(paid)} CC in compensation for this payment.`;
  return BY_CODE[code] ?? reworded(detail);
}

/** Something is wrong with what was typed. `fields` has a message for each field at fault, by its name. */
export class FieldError extends Error {
  /** @param {Record<string, string>} fields */
  constructor(fields, message = Object.values(fields).join(" ")) {
    super(message);
    this.fields = fields;
  }
}

export class Refusal extends FieldError {
  /** @param {Problem} problem @param {number} retryAfterSeconds */
  constructor(problem, retryAfterSeconds = 0) {
    const faults = Object.entries(problem.errors ?? {}).map(([field, said]) => [field, said.map(reworded).join(" ")]);
    const cause = FIELD_OF[problem.code];
    super(cause ? { [cause]: sentence(problem) } : Object.fromEntries(faults), sentence(problem));
    this.problem = problem;
    this.retryAfterSeconds = retryAfterSeconds;
  }
}

/** Turns a failed request into a Refusal. Any other error is returned as it is. @param {unknown} error */
export function refusalFor(error) {
  if (!(error instanceof AttemptFailed)) return error;
  // Without a problem, there was no response, or only a proxy's.
  const detail = error.status ? `The server cannot be reached: something on the way answered ${error.status}.` : "The server cannot be reached.";
  return new Refusal(error.problem ?? { status: 503, code: "unanswered", detail }, error.retryAfterSeconds);
}

/** The refusal for a page that has found by itself that it is behind. */
export const movedOn = () => new Refusal({ status: 409, code: "stale_version", detail: "" });

/** @param {unknown} error */
export const problemOf = (error) => (error instanceof Refusal ? error.problem : null);

/** Whether the same request may work in a moment. @param {unknown} error */
export const isTransient = (error) => isTransientStatus(problemOf(error)?.status);
