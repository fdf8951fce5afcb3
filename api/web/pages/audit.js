import { openMemory } from "../audit/memory.js";
import { followAddress } from "../audit/navigation.js";
import { loadRoster } from "../audit/roster.js";
import { reload } from "../lib/address.js";
import { byId, fill, h, muted, name } from "../lib/dom.js";
import { field } from "../lib/fields.js";
import { button, form } from "../lib/forms.js";
import { page, showVisitor } from "../lib/frame.js";
import { patiently } from "../lib/fresh.js";
import { loadGames } from "../lib/games.js";
import { openLine } from "../lib/line.js";
import { Mistake } from "../lib/refusals.js";
import { identify, keepToken, keptToken, signStaffOut, whoAudits } from "../lib/session.js";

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

page(async () => {
  const [staff] = await Promise.all([patiently(whoAudits), loadGames(), showVisitor({ hasDoor: true })]);
  openMemory(staff);
  if (!staff) return fill(byId("desk"), signInForm());
  fill(byId("staff"), muted(name(staff.name), `, ${staff.role}`), button("Sign out", signStaffOut));
  await loadRoster(staff);
  followAddress(staff);
  openLine(staff); // it closes when the token is revoked
});
