import { signInForms } from "../account/sign-in-forms.js";
import { byId, fill } from "../lib/dom.js";
import { page, showVisitor } from "../lib/frame.js";
import { loadGames } from "../lib/games.js";
import { showDisputes } from "../lobby/disputes.js";

page(async () => {
  const [me] = await Promise.all([showVisitor({ hasDoor: true }), loadGames()]);
  if (me) showDisputes(byId("claims"), me);
  else fill(byId("door"), signInForms());
});
