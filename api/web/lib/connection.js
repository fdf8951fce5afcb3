// A page's one connection to the server, for the player's feed and the match that the page shows.
//
// It uses a WebSocket. Until that is open, and behind a proxy that does not pass it, the page polls.
// The polls are short, because a browser allows only six open connections to a site.

import { backOff, pause } from "../client/src/retry.js";
import { SILENCE_MILLISECONDS, openSocket } from "../client/src/socket.js";
import { ROOT, reload } from "./address.js";
import { read } from "./http.js";
import { warn, withdraw } from "./notices.js";
import { invalidate } from "./refresh.js";
import { problemOf } from "./refusals.js";
import { requestedWait } from "./retry.js";
import { alarm, noteEventTime } from "./time.js";

const POLL_MILLISECONDS = { match: 1000, feed: 3000, hidden: 4000 };
const LOST = "The connection is lost, so this page may be behind. Trying again…";

/** @typedef {{id: string, invite?: string, after: number, onFrame: (frame: Frame) => void}} Watch */
/** @typedef {ReturnType<typeof openSocket>} Socket */

/** Returns the function that polls at once. @param {Player | Staff | null} who @param {Watch} [watch] */
export function connect(who, watch) {
  const token = who?.token;
  const hasFeed = Boolean(who) && !("role" in who);
  const [nextPoll, nextSocket] = [alarm(), alarm()];
  let isLive = false;
  let isAsked = false;
  let closeSocket = () => {};
  /** @type {number | null} */
  let feedAfter = null;
  let feedPausedUntil = 0;
  /** The id of the log that this page shows. @type {string | undefined} */
  let log;

  /** Passes on each frame once and in order, whether the socket or a poll brings it first. @param {Frame} frame */
  function take(frame) {
    if (!watch || frame.version !== watch.after + 1) return;
    watch.after = frame.version;
    noteEventTime(frame);
    watch.onFrame(frame);
    if (frame.match?.ended) watch = undefined;
  }

  /** @param {Row} page */
  function takeFeed(page) {
    log = page.log;
    invalidate(page.items.map((/** @type {Row} */ item) => item.event.type));
  }

  /** @param {Socket} socket @param {Row} message */
  function onMessage(socket, message) {
    if (message.ready) {
      isLive = true;
      withdraw("connection");
      if (watch) socket.send({ watch: watch.id, after: watch.after, invite: watch.invite });
      invalidate(); // Anything may have happened while there was no socket.
    } else if (message.feed) takeFeed(message.feed);
    else if (message.data) take(message.data);
    else if (message.code === "invalid_token" || message.code === "history_changed") reload();
    else if (message.status >= 400) closeSocket();
  }

  /** Resolves when the socket has closed. */
  async function runSocket() {
    /** @type {Socket} */
    const socket = openSocket(location.origin + ROOT, { token, log }, (message) => onMessage(socket, message));
    closeSocket = socket.close;
    const { wasSilent } = await socket.closed;
    if (isLive && wasSilent) warn("connection", LOST);
    if (isLive) nextPoll.wake();
    isLive = false;
  }

  async function keepSocket() {
    for (let failures = 1; watch || token; failures++) {
      const began = Date.now();
      await runSocket();
      if (Date.now() - began > 2 * SILENCE_MILLISECONDS) failures = 1;
      await nextSocket.sleep(backOff(failures, 30_000));
    }
  }

  async function pollMatch() {
    for (let more = true; more && watch; ) {
      const { items } = await read(`/v1/matches/${watch.id}/frames`, { token, query: { after: watch.after, invite: watch.invite } });
      items.forEach(take);
      more = items.length > 0;
    }
  }

  async function pollFeed() {
    if (performance.now() < feedPausedUntil) return;
    try {
      const page = await read("/v1/me/feed", { token, query: { after: feedAfter, log, limit: 1000 } });
      if (feedAfter === null) invalidate();
      feedAfter = page.after;
      takeFeed(page);
    } catch (error) {
      // Play goes on without the feed, because each part of a page also refreshes on a timer.
      if (problemOf(error)?.code === "unanswered" || problemOf(error)?.status < 429) throw error;
      feedPausedUntil = performance.now() + requestedWait(error);
    }
  }

  async function poll() {
    try {
      await pollMatch();
      if (hasFeed && !isLive) await pollFeed();
      withdraw("connection");
    } catch (error) {
      const problem = problemOf(error);
      // The token was replaced, or the store was restored to before what this page shows.
      if ([401, 409, 422].includes(problem?.status)) await reload();
      if (!isLive) warn("connection", problem?.code === "unanswered" ? LOST : `${error.message} Trying again…`);
      await pause(requestedWait(error));
    }
  }

  async function keepPolling() {
    for (;;) {
      const isDue = !isLive || isAsked;
      isAsked = false;
      if (isDue) await poll();
      if (isLive) feedAfter = null;
      await nextPoll.sleep(POLL_MILLISECONDS[document.hidden ? "hidden" : watch ? "match" : "feed"]);
    }
  }

  function wake() {
    nextPoll.wake();
    if (!isLive) nextSocket.wake();
  }
  addEventListener("pagehide", () => closeSocket());
  addEventListener("pageshow", (event) => event.persisted && wake());
  addEventListener("online", wake);
  document.addEventListener("visibilitychange", () => document.hidden || wake());
  keepSocket();
  keepPolling();
  return () => {
    isAsked = true;
    nextPoll.wake();
  };
}
