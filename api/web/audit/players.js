// Finding a player, and the support desk's acts on him.

import { command, read } from "../lib/client.js";
import { fill, h, muted, name } from "../lib/dom.js";
import { amount, copyable, field, form } from "../lib/forms.js";
import { cards, paged } from "../lib/sheet.js";
import { cash, signed } from "../lib/words.js";
import { question } from "./question.js";

function acts(id, act) {
  const own = `/v1/players/${id}`;
  const suspend = (suspended) => ({ memo }) =>
    act(`${own}/suspension`, { suspended, memo }).then(() => (suspended ? "Suspended." : "Lifted."));
  async function replaceToken() {
    const { token } = await act(`${own}/token`, {});
    return ["The old token no longer works. His new sign-in link, shown once: ", h("code", {}, `${location.origin}/#code=${token}`)];
  }
  return [
    form([amount("Amount", "amount"), field("Memo", "memo")], {
      Grant: (values) => act("/v1/grants", { to: id, ...values }).then(() => "Granted."),
      Reclaim: (values) => act("/v1/reclaims", { from: id, ...values }).then(() => "Reclaimed."),
    }),
    form([field("New name", "name"), field("Erase former names", "forget", { type: "checkbox" })], {
      Rename: (values) => act(`${own}/name`, values).then(() => "Renamed."),
    }),
    form([field("Reason", "memo")], { Suspend: suspend(true), "Lift the suspension": suspend(false) }),
    form([], { "Replace his token": replaceToken }, { quiet: true }),
  ];
}

function playerCard({ id, name: called }, { token, role }) {
  const title = h("summary", {}, name(called));
  const facts = h("p");
  async function refresh() {
    const it = await read(`/v1/players/${id}`, { token });
    fill(title, name(it.name));
    fill(facts, `Wallet ${cash(it.balance)} CC · matches ${it.matches} · wins ${it.wins} · net ${signed(it.net)}`,
      it.suspended && h("b", { class: "bad" }, " · suspended"));
  }
  async function act(path, body) {
    const reply = await command(path, body, { token });
    await refresh();
    return reply;
  }
  function ontoggle() {
    if (card.children.length > 1) return;
    const links = ["settlements", "ledger", "dice", "disputes"].map((key) => h("a", { href: `#${key}?player=${id}${key === "disputes" ? "&status=" : ""}` }, `His ${key}`));
    card.append(h("div", { class: "stack" }, facts, h("div", { class: "row" }, links), copyable("Id", id),
      role === "operator" ? acts(id, act) : muted("Only an operator can act on a player.")));
    refresh().catch((error) => fill(facts, error.message));
  }
  const card = h("details", { class: "card", ontoggle }, title);
  return card;
}

export const players = question({
  about: "Find a player by any part of a present or former name.",
  verb: "Find",
  filters: () => [field("Name", "q")],
  answer: ({ token, query }, staff) =>
    paged("/v1/players", { token, query: { ...query, limit: 10 } },
      (found) => cards((player) => playerCard(player, staff), found), "Nobody has or had such a name."),
});
