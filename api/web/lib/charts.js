import { fill, h, name, svg } from "./dom.js";
import { cash } from "./format.js";

/** Each seat's cash through a match. `mark` moves the cursor to a version. @param {Step[]} steps @param {Seat[]} seats */
export function cashChart(steps, seats) {
  const points = steps.filter((step) => step.round > 0);
  const all = points.flatMap((step) => step.cash);
  const [low, high] = [Math.min, Math.max].map((pick) => all.reduce((a, b) => pick(a, b)));
  const [first, last] = [points[0], points.at(-1)].map((step) => step.event.version);
  const x = (/** @type {number} */ version) => (100 * Math.max(0, version - first)) / Math.max(1, last - first);
  const y = (/** @type {number} */ held) => (high === low ? 50 : (100 * (high - held)) / (high - low));
  const lines = seats.map(({ seat }) => {
    const moves = points.map((step) => `H${x(step.event.version)}V${y(step.cash[seat])}`);
    return svg("path", { class: `tone-${seat}`, d: `M0 ${y(points[0].cash[seat])}${moves.join("")}` });
  });
  const cursor = svg("path", { class: "cursor" });
  const legend = h("div", { class: "row legend" });
  const label = `Each seat's cash, between ${low} and ${high}`;
  const plot = h("div", { class: "plot" },
    h("div", { class: "axis" }, h("span", {}, cash(high)), h("span", {}, cash(low))),
    svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": label }, lines, cursor));

  /** @param {number} version */
  function mark(version) {
    const held = (points.findLast((step) => step.event.version <= version) ?? points[0]).cash;
    cursor.setAttribute("d", `M${x(version)} 0V100`);
    fill(legend, seats.map((it) => h("span", { class: `tone-${it.seat}` }, "━ ", name(it.name), ` ${cash(held[it.seat])}`)));
  }
  return { element: h("div", {}, plot, legend), mark };
}

/**
 * A bar for each count, with a tick at what exact chance would give.
 * @param {Row[]} counts @param {(row: Row) => Child} labelOf
 */
export function countChart(counts, labelOf) {
  const most = Math.max(1, ...counts.flatMap((row) => [row.count, row.expected])) * 1.02;
  const along = (/** @type {number} */ value) => `${(100 * value) / most}%`;
  return h("div", { class: "bars" }, counts.map((row) => [
    h("span", {}, labelOf(row)),
    svg("svg", { "aria-hidden": "true" },
      svg("rect", { y: "15%", height: "70%", width: along(row.count), rx: 2 }),
      svg("line", { x1: along(row.expected), x2: along(row.expected), y1: 0, y2: "100%" })),
    h("span", {}, cash(row.count), h("span", { class: "muted" }, ` / ${row.expected < 10 ? row.expected.toFixed(1) : cash(Math.round(row.expected))}`)),
  ]));
}
