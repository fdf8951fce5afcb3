// Waiting, dates, and the log's time.

const DAY_MILLISECONDS = 86_400_000;
const SKEW_IGNORED_MILLISECONDS = 2000;
let skewMilliseconds = 0;

/** The log's time, which deadlines go by: this device's clock may be wrong, and so may the server's. */
export const now = () => Date.now() + skewMilliseconds;

/** @param {string | null} time The Ceelo-Time header of a response. */
export function setLogTime(time) {
  const skew = Date.parse(time) - Date.now();
  if (!Number.isNaN(skew)) skewMilliseconds = Math.abs(skew) > SKEW_IGNORED_MILLISECONDS ? skew : 0;
}

/** Corrects the skew, because the log's time is no earlier than that of an event that has arrived. @param {LogEvent} event */
export function noteEventTime(event) {
  const ahead = Date.parse(event.time) - now();
  if (ahead > SKEW_IGNORED_MILLISECONDS) skewMilliseconds += ahead;
}

/** A pause that can be cut short. A wake while nobody sleeps cuts the next sleep short. */
export function alarm() {
  let woken = false;
  let resume = () => {};
  return {
    wake() {
      woken = true;
      resume();
    },
    /** @param {number} milliseconds */
    async sleep(milliseconds) {
      if (!woken) {
        const timer = setTimeout(() => resume(), milliseconds);
        await new Promise((end) => (resume = () => end(null)));
        clearTimeout(timer);
      }
      woken = false;
    },
  };
}

/** Returns the UTC date that many days later. @param {string} day @param {number} days */
export const shifted = (day, days) => new Date(Date.parse(day) + days * DAY_MILLISECONDS).toISOString().slice(0, 10);

/** Today's date in UTC. */
export const today = () => new Date(now()).toISOString().slice(0, 10);

const relative = new Intl.RelativeTimeFormat("en");

/** How long ago it was, in the largest unit that fits. @param {string} time */
export function ago(time) {
  const minutes = Math.floor((now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return relative.format(-minutes, "minute");
  return minutes < 24 * 60 ? relative.format(-Math.floor(minutes / 60), "hour") : relative.format(-Math.floor(minutes / (24 * 60)), "day");
}
