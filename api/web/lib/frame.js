// What every page shares: the masthead, the footer, and a page that could not load.

import { byId, fill, h, name } from "./dom.js";
import { cash } from "./words.js";

const PAGES = { "/": "Lobby", "/rules": "Rules", "/audit": "Audit", "/docs": "API" };

export function showPurse(me) {
  fill(byId("purse"), me && [name(me.name), " ", h("b", {}, `${cash(me.balance)} CC`)]);
}

export async function page(start) {
  const links = Object.entries(PAGES).map(([href, label]) =>
    h("a", { href, "aria-current": href === location.pathname && "page" }, label));
  fill(
    byId("masthead"),
    h("a", { class: "brand", href: "/" }, h("img", { src: "/static/icon.svg", alt: "", width: 26, height: 26 }), "Ceelo"),
    h("nav", { "aria-label": "Pages" }, links),
    h("span", { id: "purse" }),
  );
  document.body.append(h("footer", {}, "Ceelo Cash (CC) is virtual and has no real-world value."));
  try {
    await start();
  } catch (error) {
    const hint = error.problem?.status === 404 && h("p", {}, "A private match needs its invite link.");
    const why = h("p", { class: "refusal", role: "alert" }, error.message);
    fill(document.querySelector("main"), h("section", { class: "card stack" }, h("h1", {}, "No dice"), why, hint));
  }
}
