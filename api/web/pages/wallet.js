import { signInForms } from "../account/sign-in-forms.js";
import { byId, fill, refill } from "../lib/dom.js";
import { page, showVisitor } from "../lib/frame.js";
import { cash } from "../lib/words.js";
import { paymentForm, showLedger, topUpButton } from "../lobby/wallet.js";

/** @param {Player} me */
const showBalance = (me) => refill(byId("balance"), `Your wallet: ${cash(me.balance)} CC`);

page(async () => {
  const me = await showVisitor({ hasDoor: true, onChange: showBalance });
  if (!me) return fill(byId("door"), signInForms());
  byId("paying").append(paymentForm(me));
  byId("top-up").append(topUpButton(me));
  showLedger(byId("ledger"), me);
  // The history was hidden when the browser looked for it.
  if (location.hash === "#history") byId("history").scrollIntoView();
});
