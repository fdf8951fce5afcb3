// The public API, and the tokens that this browser keeps for it.

import { h, pause } from "./dom.js";

const TRIES = 5;
let skewMilliseconds = 0;

export class Refusal extends Error {
  constructor(problem) {
    super(problem.detail);
    this.problem = problem;
  }
}

function keptToken(key) {
  return {
    get: () => localStorage.getItem(key),
    set: (token) => (token ? localStorage.setItem(key, token) : localStorage.removeItem(key)),
  };
}
export const playerToken = keptToken("ceelo.player");
export const staffToken = keptToken("ceelo.staff");

/** 32 hex digits. Unlike randomUUID, this works over plain HTTP. */
export const random = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (b) => b.toString(16).padStart(2, "0")).join("");

/** The log's time, which deadlines go by: this device's clock may be wrong, and so may the server's. */
export const now = () => Date.now() + skewMilliseconds;

/** The log's time is no earlier than that of an event which has come. */
export function heardOf(event) {
  const ahead = Date.parse(event.time) - now();
  if (ahead > 2000) skewMilliseconds += ahead;
}

export function address(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

export async function send(path, { token, query, headers, ...request } = {}) {
  if (token && !/^[\w.-]+$/.test(token)) throw new Refusal({ status: 401, detail: "That is not a Ceelo code." });
  let response;
  try {
    const authorization = token ? { Authorization: `Bearer ${token}` } : {};
    response = await fetch(address(path, query), { ...request, headers: { ...headers, ...authorization } });
  } catch {
    throw new Refusal({ status: 503, detail: "The server cannot be reached." });
  }
  const skew = Date.parse(response.headers.get("Ceelo-Time")) - Date.now();
  if (!Number.isNaN(skew)) skewMilliseconds = Math.abs(skew) > 2000 ? skew : 0;
  if (response.ok) return response;
  const unexplained = { status: response.status, detail: `The server answered ${response.status}.` };
  throw new Refusal(await response.json().catch(() => unexplained));
}

export const read = async (path, options) => (await send(path, options)).json();

/** Repeated under one key while there is no answer, so it happens once. */
export async function command(path, body = {}, { headers, ...options } = {}) {
  const request = { method: "POST", body: JSON.stringify(body), headers: { "Idempotency-Key": random(), ...headers } };
  for (let attempt = 1; ; attempt++) {
    try {
      return await read(path, { ...options, ...request });
    } catch (error) {
      if (error.problem?.status < 500 || attempt === TRIES) throw error;
      await pause(400 * attempt);
    }
  }
}

/** A plain link could not carry the token. */
export async function download(path, filename, options) {
  const url = URL.createObjectURL(await (await send(path, options)).blob());
  h("a", { href: url, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

/** Whose a kept token is, with the token; null if there is none or it no longer works. */
async function holder(kept, path) {
  const token = kept.get();
  try {
    return token && { ...(await read(path, { token })), token };
  } catch (error) {
    if (error.problem?.status === 401) return null;
    throw error;
  }
}
export const whoPlays = () => holder(playerToken, "/v1/me");
export const whoAudits = () => holder(staffToken, "/v1/staff/me");

export async function playerCalled(name = "") {
  const { items } = name.trim() ? await read("/v1/players", { query: { name } }) : { items: [] };
  if (!items.length) throw new Error(`No player is called “${name}”.`);
  return items[0];
}
