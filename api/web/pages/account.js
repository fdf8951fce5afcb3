import { profileControls, signInControls } from "../account/controls.js";
import { signInForms } from "../account/sign-in-forms.js";
import { byId, fill } from "../lib/dom.js";
import { page, showVisitor } from "../lib/frame.js";
import { showBlocks } from "../lobby/blocks.js";

page(async () => {
  const me = await showVisitor({ hasDoor: true });
  if (!me) return fill(byId("door"), signInForms());
  fill(byId("sign-in"), signInControls(me));
  fill(byId("profile"), profileControls(me));
  showBlocks(byId("blocks"), me);
});
