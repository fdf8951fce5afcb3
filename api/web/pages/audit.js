import { addressOf } from "../audit/carrying.js";
import { dice, reconciliation, witnesses } from "../audit/checks.js";
import { disputes } from "../audit/disputes.js";
import { balances, events, flows, ledger, pairs, settlements, statement } from "../audit/lists.js";
import { players } from "../audit/players.js";
import { showQuestion } from "../audit/question.js";
import { parameters, reload } from "../lib/address.js";
import { byId, fill, h, muted, name, refill } from "../lib/dom.js";
import { field } from "../lib/fields.js";
import { button, form } from "../lib/forms.js";
import { page } from "../lib/frame.js";
import { patiently } from "../lib/fresh.js";
import { loadGames } from "../lib/games.js";
import { openLine } from "../lib/line.js";
import { Mistake } from "../lib/refusals.js";
import { identify, keepToken, keptToken, signStaffOut, whoAudits } from "../lib/session.js";
import { capital } from "../lib/words.js";

/** @type {Record<string, import("../audit/question.js").Question>} */
const QUESTIONS = { settlements, ledger, balances, statement, flows, pairs, events, reconciliation, dice, witnesses, players, disputes };

function signInForm() {
  /** @param {Row} values */
  async function signIn({ token }) {
    const staff = await identify("staff", token);
    if (!staff) throw new Mistake({ token: "That is not a staff token, or it has been revoked." });
    if (staff.role === "club") throw new Mistake({ token: "That is a club's token. The desk takes an auditor's or an operator's." });
    keepToken("staff", token);
    return reload();
  }
  return [
    h("h2", {}, "Staff only"),
    keptToken("staff") && h("p", { class: "refusal" }, "The token kept in this browser no longer works."),
    muted("Whoever runs the server makes a token with ", h("code", {}, "ceelo token auditor --name NAME"), ", or with ", h("code", {}, "operator"), " for the support desk too."),
    form([field("Staff token", "token", { type: "password", required: true })], { "Sign in": signIn }),
  ];
}

/** The question and its filters live in the address. @param {Staff} staff */
function showAddressed(staff) {
  const [asked, query] = location.hash.slice(1).split("?");
  const current = Object.hasOwn(QUESTIONS, asked) ? asked : "settlements";
  function showTabs() {
    refill(byId("tabs"), Object.entries(QUESTIONS).map(([key, { filters }]) => {
      const href = addressOf(key, filters().map(({ control }) => control.name));
      return h("a", { href, "aria-current": key === current && "page" }, capital(key));
    }));
  }
  showTabs();
  fill(byId("desk"), h("h2", {}, capital(current)), showQuestion(current, QUESTIONS[current], staff, parameters(query ?? ""), showTabs));
}

page(async () => {
  const [staff] = await Promise.all([patiently(whoAudits), loadGames()]);
  if (!staff) return fill(byId("desk"), signInForm());
  fill(byId("staff"), muted(name(staff.name), `, ${staff.role}`), button("Sign out", signStaffOut));
  addEventListener("hashchange", () => showAddressed(staff));
  showAddressed(staff);
  openLine(staff); // it closes when the token is revoked
});
