// A match's server-sent events, read with fetch, since EventSource cannot send a token.

import { heardOf, send } from "./client.js";
import { pause } from "./dom.js";

const SILENCE_MILLISECONDS = 40_000; // the server speaks every 15 s

/** Tells every event once and in order, to the match's end, across any number of drops. */
export async function follow(path, options, onEvent, onTrouble) {
  let version = 0;
  for (let ended = false; !ended; ) {
    const abort = new AbortController();
    let watchdog;
    let wait = 1000;
    try {
      const headers = { "Last-Event-ID": version };
      const response = await send(path, { ...options, headers, signal: abort.signal });
      if (response.status === 204) return;
      onTrouble(null);
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      for (let held = ""; ; ) {
        clearTimeout(watchdog);
        watchdog = setTimeout(() => abort.abort(), SILENCE_MILLISECONDS);
        const { value, done } = await reader.read();
        if (done) break;
        const lines = (held + value).split("\n");
        held = lines.pop();
        for (const line of lines.filter((text) => text.startsWith("data: "))) {
          const event = JSON.parse(line.slice("data: ".length));
          version = event.version;
          ended = Boolean(event.match?.ended);
          heardOf(event);
          onEvent(event);
        }
      }
    } catch (error) {
      onTrouble(error.problem ? error.message : "The connection dropped.");
      if (error.problem?.status < 500) wait = 10_000;
    }
    clearTimeout(watchdog);
    await pause(wait);
  }
}
