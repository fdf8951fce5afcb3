import { dice, reconciliation } from "../audit/checks.js";
import { disputes } from "../audit/disputes.js";
import { balances, events, flows, ledger, settlements, statement } from "../audit/lists.js";
import { players } from "../audit/players.js";
import { read, staffToken, whoAudits } from "../lib/client.js";
import { byId, fill, h, muted, name } from "../lib/dom.js";
import { action, field, form } from "../lib/forms.js";
import { page } from "../lib/frame.js";

const QUESTIONS = { settlements, ledger, balances, statement, flows, events, reconciliation, dice, players, disputes };

function keep(token) {
  staffToken.set(token);
  location.reload();
}

function signInForm() {
  async function signIn({ token = "" }) {
    const { role } = await read("/v1/staff/me", { token: token.trim() });
    if (role === "club") throw new Error("That is a club's token. The desk takes an auditor's or an operator's.");
    keep(token.trim());
  }
  return [
    h("h2", {}, "Staff only"),
    muted("Whoever runs the server makes a token with ", h("code", {}, "ceelo token auditor --name NAME"), ", or with ", h("code", {}, "operator"), " for the support desk too."),
    form([field("Staff token", "token", { type: "password" })], { "Sign in": signIn }),
  ];
}

/** The question and its filters live in the address, so Back and a reload keep them. */
function showQuestion(staff) {
  const [asked, query] = location.hash.slice(1).split("?");
  const current = Object.hasOwn(QUESTIONS, asked) ? asked : "settlements";
  const title = (key) => key[0].toUpperCase() + key.slice(1);
  fill(byId("tabs"), Object.keys(QUESTIONS).map((key) =>
    h("a", { href: `#${key}`, "aria-current": key === current && "page" }, title(key))));
  const given = Object.fromEntries(new URLSearchParams(query));
  fill(byId("desk"), h("h2", {}, title(current)), QUESTIONS[current]({ staff, given, key: current }));
}

page(async () => {
  const staff = await whoAudits();
  if (!staff) return fill(byId("desk"), signInForm());
  fill(byId("staff"), muted(name(staff.name), `, ${staff.role}`), action("Sign out", () => keep(null), { quiet: true }));
  addEventListener("hashchange", () => showQuestion(staff));
  showQuestion(staff);
});
