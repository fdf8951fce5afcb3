// One figure for each day, as a line or as bars. Its text keeps its size at any width, because the
// drawing is placed in percentages and is never scaled.

import { fill, h, svg } from "../lib/dom.js";
import { cash, signed } from "../lib/format.js";

const GRID_STEPS = 4;
const MAX_DAY_LABELS = 4;
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const dayFormat = new Intl.DateTimeFormat("en", { day: "numeric", month: "short", timeZone: "UTC" });

/** @param {string} day */
const dayLabel = (day) => dayFormat.format(Date.parse(day));

/** Round values for the axis, which take in zero and all of these. @param {number[]} values */
function gridValues(values) {
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const rough = Math.max(1, (high - low) / GRID_STEPS);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((it) => it * power).find((it) => it >= rough);
  const first = Math.floor(low / step);
  const last = Math.max(first + 1, Math.ceil(high / step));
  return Array.from({ length: last - first + 1 }, (_, n) => (first + n) * step);
}

/**
 * The pointer or the arrow keys choose the day whose figure is shown.
 * @param {{day: string, value: number}[]} days Oldest first. There is at least one.
 * @param {{title: string, shape: "line" | "bars", isSigned?: boolean}} terms
 */
export function dayChart(days, { title, shape, isSigned = false }) {
  const grid = gridValues(days.map((it) => it.value));
  const slot = 100 / days.length;
  const x = (/** @type {number} */ n) => `${slot * (n + 0.5)}%`;
  const down = (/** @type {number} */ value) => (100 * (grid.at(-1) - value)) / (grid.at(-1) - grid[0]);
  const y = (/** @type {number} */ value) => `${down(value)}%`;
  const inWords = (/** @type {number} */ value) => `${(isSigned ? signed : cash)(value)} CC`;

  const barWidth = Math.min(slot * 0.7, 12);
  const bars = () => days.map(({ value }, n) => svg("rect", {
    class: isSigned ? (value < 0 ? "loss" : "gain") : "bar",
    x: `${slot * (n + 0.5) - barWidth / 2}%`, width: `${barWidth}%`, y: y(Math.max(0, value)), height: `${Math.abs(down(value) - down(0))}%`,
  }));
  const line = () => days.slice(1).map(({ value }, n) => svg("line", { class: "trend", x1: x(n), y1: y(days[n].value), x2: x(n + 1), y2: y(value) }));
  const labelEvery = Math.ceil(days.length / MAX_DAY_LABELS);
  const axes = [
    grid.map((value) => [
      svg("line", { class: value ? "grid" : "grid zero", x1: 0, x2: "100%", y1: y(value), y2: y(value) }),
      svg("text", { x: -6, y: y(value), dy: "0.35em", "text-anchor": "end" }, compact.format(value)),
    ]),
    days.map(({ day }, n) => (days.length - 1 - n) % labelEvery === 0 && svg("text", { x: x(n), y: "100%", dy: "1.5em", "text-anchor": "middle" }, dayLabel(day))),
  ];

  const [cursor, dot] = [svg("rect", { class: "cursor", width: `${slot}%`, height: "100%" }), svg("circle", { r: 4 })];
  const readout = h("p", { class: "readout", "aria-live": "polite" });
  let marked = 0;
  /** @param {number} n */
  function mark(n) {
    marked = Math.max(0, Math.min(n, days.length - 1));
    const { day, value } = days[marked];
    cursor.setAttribute("x", `${slot * marked}%`);
    dot.setAttribute("cx", x(marked));
    dot.setAttribute("cy", y(value));
    fill(readout, h("b", {}, inWords(value)), h("span", { class: "muted" }, ` on ${dayLabel(day)}`));
  }
  /** @param {PointerEvent} event */
  function point({ clientX }) {
    const { left, width } = drawing.getBoundingClientRect();
    mark(Math.floor(((clientX - left) / width) * days.length));
  }
  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step || event.altKey) return;
    event.preventDefault();
    mark(marked + step);
  }

  const [least, most] = [Math.min, Math.max].map((pick) => inWords(pick(...days.map((it) => it.value))));
  const label = `${title}, from ${days[0].day} to ${days.at(-1).day}. The lowest is ${least} and the highest ${most}. The arrow keys read out each day.`;
  const drawing = svg("svg", { "aria-hidden": "true" }, cursor, axes, shape === "line" ? [line(), dot] : bars());
  mark(days.length - 1);
  return [readout, h("div", { class: "day-chart", role: "img", "aria-label": label, tabindex: 0, onpointermove: point, onpointerdown: point, onkeydown }, drawing)];
}
