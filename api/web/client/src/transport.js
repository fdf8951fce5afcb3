// Sends one caller's requests, and retries them until the server responds.

import { refuseUnknown, requirePlain } from "./arguments.js";
import { random } from "./bytes.js";
import { Unusable } from "./errors.js";
import { AttemptFailed, parseJson, send, whyCutShort } from "./http.js";
import { retryPatiently } from "./retry.js";

/** @typedef {Record<string, unknown>} Fields A query or a body. Its `id` replaces the `{id}` in the path. */

export class Transport {
  /** @param {{url: string, token?: string, member?: string, patience: number}} caller */
  constructor({ url, token, member, patience }) {
    if (typeof patience !== "number" || !(patience >= 0)) throw new Unusable("`patience` must be a number of seconds, from 0 to Infinity.");
    this.url = checkedUrl(url);
    this.token = token == null ? undefined : requirePlain(String(token).trim(), "a token");
    this.member = member;
    this.patience = patience;
  }

  /** Returns the parsed response, or its text if it is not JSON. @param {string} route @param {Fields} fields @param {{signal?: AbortSignal}} options @returns {Promise<any>} */
  async get(route, fields = {}, { signal, ...unknown } = {}) {
    refuseUnknown(unknown);
    const [path, query] = fillIn(route, fields);
    const { url, token, member, patience } = this;
    return retryPatiently(async () => valueOf(await send(url, { path, query, token, member, signal })), { patience, signal });
  }

  /** @param {string} route @param {Fields} fields @param {{key?: string, ifMatch?: number, query?: Fields}} options @returns {Promise<any>} */
  async post(route, fields = {}, { key = random(), ifMatch, query, ...unknown } = {}) {
    refuseUnknown(unknown);
    if (!/^[!-~]+$/.test(key)) throw new Unusable("An idempotency key may have only visible ASCII characters.");
    const [path, body] = fillIn(route, fields);
    const { url, token, member, patience } = this;
    // The copy keeps every attempt the same, even if the caller changes the fields meanwhile.
    const command = { key, ifMatch, body: structuredClone(body) };
    return retryPatiently(async () => parseJson(await send(url, { path, query, token, member, command })), { patience, key });
  }
}

/** @param {string} text */
function checkedUrl(text) {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !["http:", "https:"].includes(url.protocol) || url.href !== url.origin + url.pathname) {
    throw new Unusable("The server's URL must have a scheme and a host, like https://dice.example.org. It may have a path, but no query or password.");
  }
  return url.href.replace(/\/+$/, "");
}

/** Returns the route's path, and the fields that are not part of it. @param {string} route @param {Fields} fields @returns {[string, Fields]} */
function fillIn(route, fields) {
  // Anything else could extend the host's name, and send the token to another site.
  if (!route.startsWith("/")) throw new Unusable("The path must begin with a slash, as in /v1/me.");
  if (!route.includes("{id}")) return [route, fields];
  const { id, ...rest } = fields;
  return [route.replace("{id}", requirePlain(id, "an id")), rest];
}

/** @param {Blob} body */
async function valueOf(body) {
  if (body.type.startsWith("text/html")) throw new Unusable("The response is a web page, and not from Ceelo's API. Check the URL.");
  const cause = await whyCutShort(body);
  if (cause !== undefined) throw new AttemptFailed(`The export was cut short: ${cause}`);
  return body.type.startsWith("application/json") ? parseJson(body) : body.text();
}
