import { followAddress } from "../audit/navigation.js";
import { loadRoster } from "../audit/roster.js";
import { openTabStorage } from "../audit/tab-storage.js";
import { reload } from "../lib/address.js";
import { connect } from "../lib/connection.js";
import { byId, fill, h, muted, name } from "../lib/dom.js";
import { field } from "../lib/fields.js";
import { button, form } from "../lib/forms.js";
import { loadGames } from "../lib/games.js";
import { page, showVisitor } from "../lib/page.js";
import { FieldError } from "../lib/refusals.js";
import { withRetries } from "../lib/retry.js";
import { currentStaff, identify, signStaffOut, storeToken, storedToken } from "../lib/session.js";

function signInForm() {
  /** @param {Row} values */
  async function signIn({ token }) {
    const staff = await identify("staff", token);
    if (!staff) throw new FieldError({ token: "That is not a staff token, or it has been revoked." });
    if (staff.role === "club") throw new FieldError({ token: "That is a club's token. The desk takes an auditor's or an operator's." });
    storeToken("staff", token);
    return reload();
  }
  return [
    h("h2", {}, "Staff only"),
    storedToken("staff") && h("p", { class: "refusal" }, "The token kept in this browser no longer works."),
    muted("Whoever runs the server makes a token with ", h("code", {}, "ceelo token auditor --name NAME"), ", or with ", h("code", {}, "operator"), " for the support desk too."),
    form([field("Staff token", "token", { type: "password", required: true })], { "Sign in": signIn }),
  ];
}

page(async () => {
  const [staff] = await Promise.all([withRetries(currentStaff), loadGames(), showVisitor({ hasSignInForm: true })]);
  openTabStorage(staff);
  if (!staff) return fill(byId("desk"), signInForm());
  fill(byId("staff"), muted(name(staff.name), `, ${staff.role}`), button("Sign out", signStaffOut));
  await loadRoster(staff);
  followAddress(staff);
  connect(staff); // The socket closes when the token is revoked, and the page then reloads.
});
