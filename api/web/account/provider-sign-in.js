// Exchanging a provider's ID token for a session, with a name the first time.

import { random } from "../client/src/bytes.js";
import { NotConfirmed, commandForm } from "../lib/command-form.js";
import { sendAuthRequest } from "../lib/commands.js";
import { h } from "../lib/dom.js";
import { problemOf } from "../lib/refusals.js";
import { joinCodeField, nameField } from "../lib/registration.js";
import { identify, isOutdated, reloadAsChanged, storeToken, storedToken } from "../lib/session.js";
import { tabStore } from "../lib/storage.js";
import { noteIfSecretIsMissing } from "../sealed/missing-secret.js";
import { deviceLabel } from "./device.js";
import { confirmSwitch, endOwnSession } from "./sign-out.js";

const ATTEMPT = "ceelo.sign-in-attempt";

/** @typedef {{key: string, body: Row}} Attempt A request for a session. The tab keeps it, so that a reload repeats the same request. */

/** @returns {Attempt | null} */
export const storedAttempt = () => JSON.parse(tabStore.get(ATTEMPT));
export const forgetAttempt = () => tabStore.set(ATTEMPT, null);

/** @param {string} idToken @param {Row} values @returns {Attempt} */
export function newAttempt(idToken, values = {}) {
  const attempt = { key: random(), body: { id_token: idToken, device: deviceLabel(), ...values } };
  tabStore.set(ATTEMPT, JSON.stringify(attempt));
  return attempt;
}

/** Signs the player in, unless they choose to keep a sign-in that already works. @param {Attempt} attempt */
export async function startSession({ key, body }) {
  const player = await sendAuthRequest("/v1/sessions", body, { key, tries: Infinity });
  if (isOutdated()) await reloadAsChanged();
  const present = await identify("player", storedToken("player"));
  if (present?.token === player.token) return;
  if (present?.id === player.id) return endOwnSession(player.session, player.token);
  try {
    const signPresentOut = present && (await confirmSwitch(present, player));
    if (signPresentOut) await signPresentOut();
  } catch (error) {
    await endOwnSession(player.session, player.token);
    if (error instanceof NotConfirmed) return;
    throw error;
  }
  storeToken("player", player.token);
  noteIfSecretIsMissing(player.token, "provider");
}

/** Whether the server wants other answers in the form for a new player. @param {unknown} error */
export const needsDetails = (error) =>
  ["name_required", "name_taken", "join_code_required"].includes(problemOf(error)?.code) || Boolean(problemOf(error)?.errors?.name);

/** @param {string} idToken @param {boolean} needsCode @param {() => Promise<void>} onDone @param {(error: Error) => void} onExpired */
export function newPlayerForm(idToken, needsCode, onDone, onExpired) {
  const code = Object.assign(joinCodeField(), { hidden: !needsCode });
  /** @param {Row} values */
  async function create(values) {
    try {
      await startSession(newAttempt(idToken, values));
    } catch (error) {
      if (problemOf(error)?.code === "invalid_id_token") return onExpired(error);
      if (problemOf(error)?.code !== "join_code_required") throw error;
      throw code.ask(values.code);
    }
    return onDone();
  }
  return [
    h("p", {}, "This account is new here. Choose the name that other players will see."),
    commandForm([nameField(), code], { "Start playing": create }),
    h("p", { class: "muted" }, "If you already have a player here, sign in with its link instead, and link this provider under Account."),
  ];
}
