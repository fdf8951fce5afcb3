// A short name for this device, by which its player can tell their sessions apart.

// The first match wins. Most browsers also name the ones that they descend from.
const BROWSERS = Object.entries({
  Edge: /Edg(e|A|iOS)?\//,
  Opera: /OP[RT]\//,
  "Samsung Internet": /SamsungBrowser\//,
  Firefox: /Firefox\/|FxiOS\//,
  Chrome: /Chrome\/|CriOS\//,
  Safari: /Safari\//,
});
const SYSTEMS = Object.entries({ iPhone: /iPhone/, iPad: /iPad/, Android: /Android/, Chromebook: /CrOS/, Windows: /Windows/, Mac: /Macintosh/, Linux: /Linux/ });

/** @param {[string, RegExp][]} candidates */
const firstMatch = (candidates) => candidates.find(([, pattern]) => pattern.test(navigator.userAgent))?.[0];

/** For example, "Safari on iPhone". */
export function deviceLabel() {
  const system = firstMatch(SYSTEMS);
  // An iPad calls itself a Mac, but no Mac has a touch screen.
  const device = system === "Mac" && navigator.maxTouchPoints > 1 ? "iPad" : system;
  return [firstMatch(BROWSERS) ?? "A browser", device].filter(Boolean).join(" on ");
}
