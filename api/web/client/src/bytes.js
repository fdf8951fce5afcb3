// Random values, and hashes of bytes that are written in hex.

import { Unusable } from "./errors.js";

function subtle() {
  if (!crypto.subtle) throw new Unusable("The browser withholds its cryptography from pages served over plain HTTP. Use HTTPS or localhost.");
  return crypto.subtle;
}

/** @param {string} hex */
export const bytesOf = (hex) => Uint8Array.from(hex.match(/../g) ?? [], (pair) => parseInt(pair, 16));
/** @param {ArrayBuffer | Uint8Array} bytes */
export const hexOf = (bytes) => Array.from(new Uint8Array(bytes), (b) => b.toString(16).padStart(2, "0")).join("");
/** @param {string} text */
export const utf8 = (text) => new TextEncoder().encode(text);

/** @param {unknown} text @returns {text is string} */
export const is32Bytes = (text) => typeof text === "string" && /^[0-9a-f]{64}$/.test(text);

/** A seed or an idempotency key, of 32 hex digits. Unlike randomUUID, this works over plain HTTP. */
export const random = () => hexOf(crypto.getRandomValues(new Uint8Array(16)));

/** @param {BufferSource} bytes */
export const sha256 = async (bytes) => hexOf(await subtle().digest("SHA-256", bytes));

/** The link of a hash chain that many rounds earlier. @param {string} link @param {number} rounds */
export async function roundsBack(link, rounds) {
  for (let n = 0; n < rounds; n++) link = await sha256(bytesOf(link));
  return link;
}

/** HMAC-SHA-256. @param {string} secret @returns {Promise<(message: string) => Promise<string>>} */
export async function keyedBy(secret) {
  const key = await subtle().importKey("raw", bytesOf(secret), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  return async (message) => hexOf(await subtle().sign("HMAC", key, utf8(message)));
}
