import { h, svg } from "./dom.js";

// The cells of a 3 × 3 grid that hold a pip, for each face.
const PIPS = [[], [4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];

/** @param {number} face */
function die(face) {
  const pips = PIPS[face].map((cell) =>
    svg("circle", { cx: 8.5 + (cell % 3) * 7.5, cy: 8.5 + Math.floor(cell / 3) * 7.5, r: face === 1 ? 5.5 : 3 }));
  const attributes = { class: face === 1 || face === 4 ? "die red" : "die", viewBox: "0 0 32 32", "aria-hidden": "true" };
  return svg("svg", attributes, svg("rect", { x: 0.5, y: 0.5, width: 31, height: 31, rx: 6 }), pips);
}

/** @param {number[] | null | undefined} faces */
export function dice(faces, thrown = false) {
  const label = faces && { role: "img", "aria-label": faces.join("-") };
  return h("span", { class: thrown ? "dice thrown" : "dice", ...label }, faces?.map(die));
}
