import { signInForms } from "../account/sign-in-forms.js";
import { byId, fill } from "../lib/dom.js";
import { loadGames } from "../lib/games.js";
import { page, showVisitor } from "../lib/page.js";
import { showDisputes } from "../lobby/disputes.js";

page(async () => {
  const [me] = await Promise.all([showVisitor({ hasSignInForm: true }), loadGames()]);
  if (me) showDisputes(byId("claims"), me);
  else fill(byId("sign-in-forms"), signInForms());
});
