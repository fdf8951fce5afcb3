// The form for a dispute that is not about a match or a tournament, for a player and for an operator on their behalf.

import { commandForm } from "./command-form.js";
import { fill, h } from "./dom.js";
import { date, field, showFault } from "./fields.js";
import { cash, isolated } from "./format.js";
import { firstRows } from "./http.js";
import { playerCalled } from "./player-lookup.js";
import { FieldError } from "./refusals.js";
import { withRetries } from "./retry.js";
import { shifted } from "./time.js";

const MOVEMENTS_READ = 1000;

/** A list of a player's latest payments, which `load` fills. @param {string} player @param {string} token */
export function paymentField(player, token) {
  const box = field("Which payment", "transfer", { options: [["", "Loading…"]], required: true, whole: true });
  /** @param {Row} row @param {Set<string>} reversed */
  function option(row, reversed) {
    const whom = row.from === `wallet:${player}` ? `to ${isolated(row.to_name)}` : `from ${isolated(row.from_name)}`;
    const when = new Date(row.time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "long" });
    return h("option", { value: row.id }, `${cash(row.amount)} CC ${whom}${reversed.has(row.id) ? " (reversed)" : ""}, ${when}`);
  }
  async function load() {
    try {
      const { items, hasMore } = await withRetries(() => firstRows(`/v1/players/${player}/ledger`, { token, query: { order: "newest" } }, MOVEMENTS_READ), 5);
      const [payments, chosen] = [items.filter((row) => row.kind === "transfer"), box.control.value];
      const reversed = new Set(items.map((row) => row.reverses));
      fill(box.control, h("option", { value: "" }, payments.length ? "Choose…" : "There is none"), payments.map((row) => option(row, reversed))).value = chosen;
      fill(box.querySelector(".hint"), hasMore && `Those among the wallet's latest ${cash(MOVEMENTS_READ)} movements.`);
    } catch (error) {
      showFault(box.control, error.message);
    }
  }
  return Object.assign(box, { load });
}

/** The start of the day in this device's time zone. @param {string} day */
const startOf = (day) => new Date(`${day}T00:00`).toISOString();

/** @param {string} claimant @param {string} token @param {boolean} forAnother */
export function complaintForm(claimant, token, forAnother) {
  const whose = forAnother ? "Their" : "My";
  const options = { "": "Choose…", self: `${whose} account: wallet, dice or suspension`, transfer: "A payment", player: "Another player" };
  const subject = field("It is about", "subject", { options, required: true, whole: true, hint: "To dispute a match or one of its rounds, open its replay. To dispute a tournament, open its page." });
  const payment = paymentField(claimant, token);
  const accused = [field("Which player", "about", { required: true }), field("Acting with (if anyone)", "with")];
  const period = [date("First day (if any)", "since"), date("Last day (if any)", "until")];
  const reason = field("What went wrong?", "reason", { lines: true, required: true });

  function showBoxes() {
    const chosen = subject.control.value;
    if (payment.hidden && chosen === "transfer") payment.load();
    payment.hidden = chosen !== "transfer";
    for (const box of accused) box.hidden = chosen !== "player";
    for (const box of period) box.hidden = !["self", "player"].includes(chosen);
  }

  /** @param {Row} values @param {string} box */
  async function playerIn(values, box) {
    const id = values[box] && (await playerCalled(values[box], box)).id;
    if (id === claimant) throw new FieldError({ [box]: `That is ${forAnother ? "the claimant" : "you"}. Name another player.` });
    return id;
  }

  /** @param {Row} values @param {import("./command-form.js").Send} send */
  async function open(values, send) {
    const { transfer, since, until } = values;
    if (since > until) throw new FieldError({ until: "This must not be before the first day." });
    const players = { claimant, about: await playerIn(values, "about"), with: await playerIn(values, "with") };
    const claim = { ...players, transfer, reason: values.reason, since: since && startOf(since), until: until && startOf(shifted(until, 1)) };
    await send("/v1/disputes", claim, { what: "your new dispute", token });
    return `The dispute is open. ${forAnother ? "It is under Disputes, and they can read it." : "Its ruling will show here."}`;
  }

  showBoxes();
  const element = commandForm([subject, payment, accused, period, reason], { "Open a dispute": open }, { quiet: true, clears: "all" });
  element.addEventListener("input", showBoxes);
  const folded = h("details", { ontoggle: () => payment.hidden || payment.load() }, h("summary", {}, forAnother ? "Open a dispute for them" : "Make a complaint, or appeal"), element);

  function beginAppeal() {
    folded.open = true;
    subject.control.value = "self";
    showBoxes();
    reason.control.focus();
  }
  return Object.assign(folded, { beginAppeal });
}
