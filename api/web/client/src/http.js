// One attempt at an HTTP request, with a timeout. retry.js decides whether another follows.

/** @import { Problem } from "./index.js" */

/**
 * @typedef {object} Request
 * @property {string} path
 * @property {Record<string, unknown>} [query] Null and undefined values are left out.
 * @property {string} [token]
 * @property {string} [member] The player for whom a club acts.
 * @property {{key: string, body: object, ifMatch?: number}} [command] Without it, the request is a GET.
 * @property {AbortSignal} [signal]
 * @property {RequestInit} [fetchOptions]
 * @property {(headers: Headers) => void} [onHeaders]
 */

const CUT_SHORT = /\nEXPORT CUT SHORT, FETCH IT AGAIN: ([^\r\n]*)\n$/;

/** One attempt failed. It has a `status` if something responded, and a `problem` if that was Ceelo. */
export class AttemptFailed extends Error {
  /** @param {string} reason @param {{status?: number, problem?: Problem, retryAfterSeconds?: number}} response */
  constructor(reason, { status, problem, retryAfterSeconds = 0 } = {}) {
    super(reason);
    this.status = status;
    this.problem = problem;
    this.retryAfterSeconds = Math.max(retryAfterSeconds, problem?.retry_after ?? 0);
  }
}

/** Whether the text is safe to put in a header. @param {unknown} text */
export const isPlain = (text) => typeof text === "string" && /^[\w.-]+$/.test(text);

/**
 * Returns the whole body of a successful response, or throws AttemptFailed.
 * @param {string} root The server's URL, with no final slash. @param {Request} request
 */
export async function send(root, request) {
  const { response, body } = await fetchWhole(root, request);
  if (response.ok) return body;
  const { status, headers } = response;
  const problem = body.type.startsWith("application/problem+json") ? await parseJson(body) : undefined;
  const retryAfterSeconds = secondsIn(headers.get("Retry-After") ?? "");
  // A browser hides the status of a redirect.
  const reason = problem?.detail ?? (status ? `The response had status ${status}.` : "The response was a redirect.");
  throw new AttemptFailed(reason, { status, problem, retryAfterSeconds });
}

/** @param {Blob} body @returns {Promise<any>} */
export const parseJson = (body) => body.text().then(JSON.parse).catch(() => Promise.reject(new AttemptFailed("The response is not complete JSON.")));

/** An export that fails after its status was sent says why in its last line. @param {Blob} body */
export const whyCutShort = async (body) => CUT_SHORT.exec(await body.slice(-2000).text())?.[1];

/** @param {string} root @param {Request} request */
async function fetchWhole(root, request) {
  const { path, query = {}, command, signal, fetchOptions, onHeaders } = request;
  const url = root + withQuery(path, query);
  const options = { ...fetchOptions, headers: headersOf(request), ...(command && { method: "POST", body: JSON.stringify(command.body) }) };
  const silenceSeconds = timeoutSeconds(path) + (Number(query.wait) || 0);
  const attempt = new AbortController();
  const abort = () => attempt.abort(new Error(`The server was silent for ${silenceSeconds} seconds.`));
  const watch = () => setTimeout(abort, 1000 * silenceSeconds);
  signal?.throwIfAborted();
  signal?.addEventListener("abort", abort);
  let watchdog = watch();
  try {
    // Following a redirect would turn a command into a GET.
    const response = await fetch(url, { ...options, cache: "no-store", redirect: "manual", signal: attempt.signal });
    onHeaders?.(response.headers);
    const reader = response.body?.getReader();
    const pieces = [];
    for (let piece = await reader?.read(); piece && !piece.done; piece = await reader?.read()) {
      clearTimeout(watchdog);
      watchdog = watch();
      pieces.push(piece.value);
    }
    return { response, body: new Blob(pieces, { type: response.headers.get("Content-Type") ?? "" }) };
  } catch (error) {
    signal?.throwIfAborted();
    // Node's message is always "fetch failed", and its cause is the useful part.
    const { message, cause } = /** @type {Error} */ (error);
    throw new AttemptFailed((cause instanceof Error && cause.message) || message);
  } finally {
    clearTimeout(watchdog);
    signal?.removeEventListener("abort", abort);
  }
}

/** @param {string} path @param {Record<string, unknown>} query */
function withQuery(path, query) {
  const given = Object.entries(query).filter(([, value]) => value != null).map(([name, value]) => [name, String(value)]);
  return given.length ? `${path}${path.includes("?") ? "&" : "?"}${new URLSearchParams(given)}` : path;
}

/** @param {Request} request @returns {Record<string, string>} */
const headersOf = ({ token, member, command }) => ({
  ...(token && { Authorization: `Bearer ${token}` }),
  ...(member && { "Ceelo-Player": member }),
  ...(command && { "Content-Type": "application/json", "Idempotency-Key": command.key }),
  ...(command?.ifMatch !== undefined && { "If-Match": `"${command.ifMatch}"` }),
});

/** How long the server may stay silent. It lets some reads wait 30 s for their turn. @param {string} path */
function timeoutSeconds(path) {
  if (path.startsWith("/v1/audit/")) return 120;
  // The server may have to wait for an identity provider.
  if (/^\/(browser\/(authorization|id-token)|v1\/(sessions|me\/identities))$/.test(path)) return 20;
  return /\/(disputes(\.csv|\/[^/]+)?|replay|bundle|dice|settlements|export|stream)$/.test(path) ? 40 : 7;
}

/** Reads a Retry-After header, which is a number of seconds or a date. @param {string} header */
const secondsIn = (header) => (/^\d+$/.test(header) ? Number(header) : Math.max(0, (Date.parse(header) - Date.now()) / 1000) || 0);
