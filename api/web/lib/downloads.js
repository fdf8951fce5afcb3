// Saves files to the visitor's device.

import { whyCutShort } from "../client/src/http.js";
import { h } from "./dom.js";
import { readBlob } from "./http.js";

/** Saves the body as a file, and returns a sentence that says so. @param {Blob | string} body @param {string} filename */
export function saveFile(body, filename) {
  const url = URL.createObjectURL(new Blob([body], { type: "application/octet-stream" }));
  h("a", { href: url, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
  return `Saved as ${filename}.`;
}

/**
 * Downloads a route's response. A plain link could not carry the token, or tell a whole file from part of one.
 * @param {string} path @param {string} filename @param {Reading} reading
 */
export async function download(path, filename, reading) {
  const body = await readBlob(path, reading).catch((error) => Promise.reject(new Error(`Nothing was saved. ${error.message}`)));
  const cause = await whyCutShort(body);
  if (cause !== undefined) throw new Error(`The export was cut short, so nothing was saved. Try again. ${cause}`);
  return saveFile(body, filename);
}
