// The line icons of the masthead and the tab bar. Each is one path in a square of 24.

import { svg } from "./dom.js";

const PATHS = {
  die: "M7 4h10a3 3 0 0 1 3 3v10a3 3 0 0 1-3 3H7a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3zM8.5 8.5h.1M12 12h.1M15.5 15.5h.1",
  list: "M9 6h11M9 12h11M9 18h11M4 6h.5M4 12h.5M4 18h.5",
  wallet: "M4 7h16v12H4zM4 7l12-3v3M20 11h-5v4h5",
  podium: "M3 20v-9h6v9M9 20V4h6v16M15 20v-6h6v6M3 20h18",
  person: "M12 4a4 4 0 1 0 0 8a4 4 0 0 0 0-8zM4 20q2-5 8-5t8 5",
  bell: "M4 17q2-2 2-7a6 6 0 0 1 12 0q0 5 2 7zM10 20.5h4",
  cross: "M6 6l12 12M18 6L6 18",
};

/** @param {keyof typeof PATHS} name */
export const icon = (name) => svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
