// Tells a player whose sign-in came without their secret, if one of their seats needs it.

import { h } from "../lib/dom.js";
import { firstRows } from "../lib/http.js";
import { tell } from "../lib/notices.js";
import { seatOf } from "../lib/seats.js";
import { holderOf } from "../lib/session.js";
import { browserStore } from "../lib/storage.js";
import { missingCauseKey, storedSecret } from "./secret.js";

const MAX_MATCHES = 200;
/** @type {Record<string, string>} */
const CAUSES = {
  cookie: "This browser's stored data was cleared. You are still signed in, but your secret for sealed matches is gone from here.",
  provider: "You are signed in, but a provider cannot bring your secret for sealed matches to this device.",
};
const ADVICE = "You sit at a sealed table that needs it. Play on the device where you sat down, or open a sign-in link that you saved from it.";

/** @param {string} token @param {"cookie" | "provider"} cause */
export function noteIfSecretIsMissing(token, cause) {
  if (!storedSecret(holderOf(token))) browserStore.set(missingCauseKey(holderOf(token)), cause);
}

/** @param {Player} me */
async function hasSealedSeat(me) {
  const lists = await Promise.all(["open", "playing"].map((status) => firstRows("/v1/matches", { token: me.token, query: { player: me.id, status } }, MAX_MATCHES)));
  return lists.flatMap(({ items }) => items).some((match) => match.options.sealed && seatOf(match, me)?.key && !seatOf(match, me).left);
}

/** Shows the warning once. If the matches cannot be read, the next page tries again. @param {Player} me */
export async function explainMissingSecret(me) {
  const cause = browserStore.get(missingCauseKey(me.id));
  const isNeeded = cause && (await hasSealedSeat(me).catch(() => {}));
  if (typeof isNeeded !== "boolean") return;
  browserStore.set(missingCauseKey(me.id), null);
  if (isNeeded) tell("secret", "warning", h("p", {}, `${CAUSES[cause]} ${ADVICE}`));
}
