// Building elements. Children are only ever nodes or text, so users' text stays text.

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

export const h = (tag, attributes = {}, ...children) =>
  build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const byId = (id) => document.getElementById(id);

export const muted = (...children) => h("p", { class: "muted" }, children);

/** Isolated, so that a right-to-left name cannot reorder what stands beside it. */
export const name = (text) => h("bdi", {}, text);

export const utc = (time) => h("time", { datetime: time }, `${time.slice(0, 10)} ${time.slice(11, 19)}`);

export const calm = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

export const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
