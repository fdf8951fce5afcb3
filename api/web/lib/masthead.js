// The links that lead from any page to the others.

import { here, onSite } from "./address.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";

/** Each view of the lobby, with the other pages that belong to it. */
const VIEWS = /** @type {const} */ ([
  { path: "/", label: "Play", picture: "die", below: "/tournaments" },
  { path: "/matches", label: "Matches", picture: "list", below: "/matches/" },
  { path: "/wallet", label: "Wallet", picture: "wallet", below: "" },
  { path: "/rankings", label: "Rankings", picture: "podium", below: "" },
  { path: "/account", label: "Account", picture: "person", below: "/disputes" },
]);

/** @param {string} path @param {Child} label @param {string} below The start of the paths of its other pages. */
function pageLink(path, label, below = "") {
  const current = path === here() ? "page" : below !== "" && here().startsWith(below) && "true";
  return h("a", { class: "link", href: onSite(path), "aria-current": current }, label);
}

export const masthead = () => [
  h("a", { class: "link brand", href: onSite("/") }, h("img", { src: onSite("/static/icon.svg"), alt: "", width: 26, height: 26 }), h("span", {}, "Ceelo")),
  h("nav", { id: "views", "aria-label": "Lobby" }, VIEWS.map(({ path, label, picture, below }) => pageLink(path, [icon(picture), label], below))),
  pageLink("/rules", "Rules"),
  h("div", { id: "visitor" }),
];

export const footer = () =>
  h("footer", {}, h("p", {}, "Ceelo Cash (CC) is virtual and has no real-world value."), pageLink("/audit", "Staff desk"), pageLink("/docs", "API docs"));
