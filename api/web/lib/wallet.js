// The lobby's wallet: its ledger, a transfer, the top-up, and the code that signs in elsewhere.

import { command, playerCalled, playerToken, read } from "./client.js";
import { fill, h, muted, name } from "./dom.js";
import { action, amount, copyable, field, form } from "./forms.js";
import { showPurse } from "./frame.js";
import { replayAddress } from "./match.js";
import { pagedSheet } from "./sheet.js";
import { cash, plain, signed } from "./words.js";

function ledgerColumns(me) {
  const paidIn = (row) => row.to === `wallet:${me.id}`;
  function cause(row) {
    const kind = plain(row.kind);
    return [
      row.match ? h("a", { href: replayAddress(row.match, { version: row.version }) }, kind) : kind,
      row.kind === "transfer" && (paidIn(row) ? [" from ", name(row.from_name)] : [" to ", name(row.to_name)]),
      row.memo && muted(name(row.memo)),
    ];
  }
  return {
    Day: (row) => h("time", {}, row.time.slice(5, 10)),
    What: cause,
    "#Amount": (row) => h("span", { class: paidIn(row) && "good" }, signed(paidIn(row) ? row.amount : -row.amount)),
    "#Balance": (row) => cash(row.balance),
  };
}

export async function showWallet(container, me) {
  const { token } = me;
  const heading = h("h2");
  const ledger = h("div");

  async function refresh() {
    const fresh = await read("/v1/me", { token });
    const query = { order: "newest", limit: 6 };
    fill(ledger, await pagedSheet(`/v1/players/${me.id}/ledger`, { token, query }, ledgerColumns(me), "Nothing yet."));
    fill(heading, `Your wallet: ${cash(fresh.balance)} CC`);
    showPurse(fresh);
  }
  async function pay({ to, ...terms }) {
    const payee = await playerCalled(to);
    await command("/v1/transfers", { to: payee.id, ...terms }, { token });
    await refresh();
    return ["Sent to ", name(payee.name), "."];
  }
  async function topUp() {
    const paid = await command("/v1/me/top-up", {}, { token });
    await refresh();
    return `The house gave you ${cash(paid.amount)}.`;
  }
  function signOut() {
    if (!confirm("Without your sign-in link you cannot come back as this player. Sign out?")) return;
    playerToken.set(null);
    location.reload();
  }

  fill(container, h("div", { class: "stack" },
    heading,
    ledger,
    form([field("Pay (name)", "to"), amount("Amount", "amount"), field("Memo", "memo")], { Send: pay }),
    action("Daily top-up", topUp, { quiet: true }),
    h("details", {}, h("summary", {}, "Sign in on another device"), h("div", { class: "stack" },
      muted("Keep this link: it is your only password, and whoever has it plays as you."),
      copyable("Your sign-in link", `${location.origin}/#code=${token}`),
      action("Sign out", signOut, { quiet: true })))));
  await refresh();
  container.hidden = false;
}
