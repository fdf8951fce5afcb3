// The stage is the board with its controls. It takes what is left of the first screen.

import { byId } from "./dom.js";

/** Keeps `--above` equal to the height of whatever stands above the stage. */
export function fitStage() {
  const stage = byId("stage");
  const observer = new ResizeObserver(() => stage.style.setProperty("--above", `${stage.getBoundingClientRect().top + scrollY}px`));
  for (const element of document.querySelectorAll("body > :has(~ main), #heading")) observer.observe(element);
}
