import { signInForms } from "../account/sign-in-forms.js";
import { byId, fill, refill } from "../lib/dom.js";
import { cash } from "../lib/format.js";
import { page, showVisitor } from "../lib/page.js";
import { paymentForm, showLedger, topUpButton } from "../lobby/wallet.js";

/** @param {Player} me */
const showBalance = (me) => refill(byId("balance"), `Your wallet: ${cash(me.balance)} CC`);

page(async () => {
  const me = await showVisitor({ hasSignInForm: true, onChange: showBalance });
  if (!me) return fill(byId("sign-in-forms"), signInForms());
  byId("paying").append(paymentForm(me));
  byId("top-up").append(topUpButton(me));
  showLedger(byId("ledger"), me);
  // The history was hidden when the browser looked for it.
  if (location.hash === "#history") byId("history").scrollIntoView();
});
