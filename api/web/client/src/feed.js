// Follows a feed by long poll or WebSocket, and resumes it after a lost connection or a restart.

import { AttemptFailed } from "./http.js";
import { pause, retryPatiently } from "./retry.js";
import { openSocket } from "./socket.js";

/** @import { FeedPage, Problem } from "./index.js" */

/** @typedef {{after: number, log: string}} Position A place in a feed. `after` has a meaning only in the history that `log` names. */
/** @typedef {{ready?: true, feed?: FeedPage} | Problem} Message */

const WAIT_SECONDS = 25; // Proxies often time out after a minute.
const MIN_POLL_MILLISECONDS = 1000; // A proxy, or a server that is stopping, may answer a long poll at once.
const MAX_UNREAD_MESSAGES = 64;

/**
 * @param {(query: Position & {wait: number}) => Promise<FeedPage>} poll
 * @param {Position} position @param {AbortSignal} [signal]
 */
export async function* longPollPages(poll, { after, log }, signal) {
  for (;;) {
    const askedAt = performance.now();
    const page = await poll({ after, log, wait: WAIT_SECONDS });
    ({ after, log } = page);
    if (page.items.length) yield page;
    else await pause(Math.max(0, askedAt + MIN_POLL_MILLISECONDS - performance.now()), signal);
  }
}

/**
 * @param {{url: string, token?: string, patience: number}} server
 * @param {Position} position @param {AbortSignal} [signal]
 */
export async function* socketPages({ url, token, patience }, { after, log }, signal) {
  /** A socket counts as working only once a page or a heartbeat arrives. Until then, retries back off. */
  async function subscribe() {
    const connection = connect(url, { token, after, log }, signal);
    await connection.nextPage(); // This message only says that the socket is ready.
    return { connection, first: await connection.nextPage() };
  }

  for (;;) {
    const { connection, first } = await retryPatiently(subscribe, { patience, signal });
    try {
      for (let page = first; ; page = await connection.nextPage()) {
        if (!page) continue;
        ({ after, log } = page);
        if (page.items.length) yield page;
      }
    } catch (error) {
      // If the cause is a refusal, the next connection gets it again and reports it.
      if (!(error instanceof AttemptFailed)) throw error;
    } finally {
      connection.close();
    }
  }
}

/**
 * Opens a socket whose messages wait until they are read.
 * @param {string} url @param {Position & {token?: string}} hello @param {AbortSignal} [signal]
 */
function connect(url, hello, signal) {
  signal?.throwIfAborted();
  /** @type {Message[]} */
  const unread = [];
  let isOpen = true;
  let wake = () => {};
  const socket = openSocket(url, hello, (message) => {
    // A WebSocket has no backpressure, so a slow reader hangs up and later resumes from its position.
    if (unread.push(message) >= MAX_UNREAD_MESSAGES) socket.close();
    wake();
  });
  signal?.addEventListener("abort", socket.close);
  socket.closed.then(() => {
    signal?.removeEventListener("abort", socket.close);
    isOpen = false;
    wake();
  });

  /** Returns the page in the next message, if that has one. Throws AttemptFailed once the connection is over. */
  async function nextPage() {
    if (isOpen && !unread.length) await new Promise((resolve) => (wake = () => resolve(null)));
    signal?.throwIfAborted();
    const message = unread.shift();
    if (!message) throw new AttemptFailed("The socket was closed.");
    if (!("code" in message)) return message.feed;
    socket.close();
    throw new AttemptFailed(message.detail, { status: message.status, problem: message });
  }

  return { nextPage, close: socket.close };
}
