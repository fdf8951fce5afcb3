// Why each player is gone from a table. A seat says only that it is `left`, and the event says why.

/** @typedef {Map<string, "left" | "removed" | "absent">} Departures The key is the player's id. */

/** Call this with each of a match's events, in order. @param {Departures} departures @param {LogEvent} event */
export function noteDeparture(departures, { type, actor, data }) {
  if (type === "PlayerSeated") departures.delete(data.player);
  if (type !== "PlayerLeft") return;
  if (actor === "clock") departures.set(data.player, "absent");
  else departures.set(data.player, actor.startsWith("staff:") ? "removed" : "left");
}
