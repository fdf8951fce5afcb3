import { profileControls, signInControls } from "../account/controls.js";
import { signInForms } from "../account/sign-in-forms.js";
import { byId, fill } from "../lib/dom.js";
import { page, showVisitor } from "../lib/page.js";
import { showBlocks } from "../lobby/blocks.js";

page(async () => {
  const me = await showVisitor({ hasSignInForm: true });
  if (!me) return fill(byId("sign-in-forms"), signInForms());
  fill(byId("sign-in"), signInControls(me));
  fill(byId("profile"), profileControls(me));
  showBlocks(byId("blocks"), me);
});
