// The desk's filters: their fields, and what was typed in them as a query and in words.

import { name } from "../lib/dom.js";
import { date, field } from "../lib/fields.js";
import { capital, isolated, plain } from "../lib/format.js";
import { firstRows, read } from "../lib/http.js";
import { idIn, isId } from "../lib/ids.js";
import { findPlayer, playerCalled } from "../lib/player-lookup.js";
import { FieldError } from "../lib/refusals.js";
import { now, shifted } from "../lib/time.js";

/** @typedef {import("../lib/fields.js").Field} Field */

const STAFF = /^staff:(.+)|(.+) \(staff\)$/;
const ACCOUNT = /^(house$|(wallet|table|bets|pool):)/;
const TIME = /^\d{4}-\d\d-\d\dT/;
const NOT_PEOPLE = ["bot", "clock", "system"];

/** A period that was given through the API may begin or end within a day. @param {string} text */
export const isTime = (text) => TIME.test(text);
/** A midnight as its date, which a date input can show. @param {string} time */
export const dayOrTime = (time) => time.replace(/T00:00:00(\.0+)?Z$/, "");

export const period = () => [date("Since (UTC)", "since"), date("Before (UTC)", "until")];
/** @param {string} label @param {string} name */
export const party = (label, name) => field(label, name, { placeholder: "name or id" });
/** @param {string} label @param {string} name @param {string[]} values */
export const oneOf = (label, name, values, wordFor = plain) =>
  field(label, name, { options: [["", "any"], ...values.map((value) => [value, wordFor(value)])] });

/** An actor as the desk prints it, and as its filters take it. @param {string} actor @param {string} called */
export const printed = (actor, called) => (actor.startsWith("staff:") ? `${isolated(called)} (staff)` : called);

/**
 * Finds the player with this name, or else the member of staff.
 * @param {string} typed @param {string} box @param {string} token
 */
async function whoIs(typed, box, token) {
  const [, prefixed, suffixed] = STAFF.exec(typed) ?? [];
  const called = prefixed ?? suffixed;
  const player = !called && (await findPlayer(typed));
  if (player) return { actor: player.id, stream: player.id };
  const { items } = await firstRows("/v1/audit/events", { token, query: { type: "StaffAppointed", order: "newest" } }, 5000);
  const appointed = items.find((event) => event.data.name.toLowerCase() === (called ?? typed).toLowerCase());
  if (!appointed) throw new FieldError({ [box]: `Nobody is called “${isolated(typed)}”.` });
  return { actor: appointed.about, stream: appointed.stream };
}

/** The query for what was typed: names become ids. @param {Row} values @param {string} token */
export async function queryFor(values, token) {
  const query = { ...values };
  // A pasted link to a match stands for the id in it.
  if (values.match) query.match = idIn(values.match) ?? values.match;
  if (values.since > values.until) throw new FieldError({ until: "This must not be earlier than “Since”." });
  if (values.account && !ACCOUNT.test(values.account)) {
    const owner = isId(values.account) ? values.account : (await playerCalled(values.account.replace(/ wallet$/, ""), "account")).id;
    query.account = `wallet:${owner}`;
  }
  for (const box of ["player", "with", "about", "actor", "stream"]) {
    const typed = values[box]?.replace(/[\u2068\u2069]/g, "");
    if (!typed || isId(typed) || (box === "actor" ? NOT_PEOPLE : ["house"]).includes(typed)) continue;
    if (typed.endsWith(" (bot)") && !(await findPlayer(typed))) throw new FieldError({ [box]: "A bot plays one match only, so ask for that match instead." });
    if (box === "actor" || box === "stream") query[box] = (await whoIs(typed, box, token))[box];
    else query[box] = (await playerCalled(typed, box)).id;
  }
  return query;
}

/** @param {string} time */
const toTheSecond = (time) => time.slice(0, 19).replace("T", " ");
const present = () => `now, ${toTheSecond(new Date(now()).toISOString())}`;

/** A period in words. @param {string} [since] @param {string} [until] */
export function span(since, until) {
  const start = since && (isTime(since) ? toTheSecond(since) : `the start of ${since}`);
  const end = until && (isTime(until) ? toTheSecond(until) : `the end of ${shifted(until, -1)}`);
  return `from ${start || "the beginning"} to ${end || present()}`;
}

/** @param {Row} values @param {string[]} names */
function periodInWords({ since, until, as_of: asOf }, names) {
  if (asOf) return `At the end of ${asOf} UTC.`;
  return names.includes("since") ? `${capital(span(since, until))} UTC.` : `As of ${present()} UTC.`;
}

/** Describes in words the filters that a result was read with. @param {Field[]} fields @param {Row} values */
export async function inWords(fields, values) {
  /** @param {Field} field */
  async function words(field) {
    const { control } = field;
    const value = values[control.name];
    const isPlayer = ["player", "with", "about"].includes(control.name) && isId(value);
    const called = isPlayer && (await read(`/v1/players/${value}`).catch(() => ({}))).name;
    return [` ${field.querySelector("label").textContent}: `, name(called || (control instanceof HTMLSelectElement ? control.selectedOptions[0].text : String(value))), "."];
  }
  const used = fields.filter(({ control }) => !["since", "until", "as_of"].includes(control.name) && control.name in values);
  return [periodInWords(values, fields.map(({ control }) => control.name)), await Promise.all(used.map(words))];
}
