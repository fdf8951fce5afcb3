// The kinds of news, and their order.

/**
 * @typedef {object} Kind
 * @property {number} rank The lowest comes first.
 * @property {string} mark The text for the tab's title and a notification. If it is empty, the news causes neither.
 * @property {boolean} [isUrgent] It is shown at a table too.
 * @property {boolean} [canBeDismissed] Otherwise it stays for as long as it is true.
 */

/** @satisfies {Record<string, Kind>} */
const KINDS = {
  suspension: { rank: 0, mark: "Suspended", isUrgent: true },
  turn: { rank: 1, mark: "Your turn", isUrgent: true },
  checkIn: { rank: 1, mark: "Sit down", isUrgent: true },
  start: { rank: 2, mark: "Ready to start", isUrgent: true },
  started: { rank: 3, mark: "Match started", canBeDismissed: true },
  invitation: { rank: 4, mark: "Invitation", canBeDismissed: true },
  declined: { rank: 4, mark: "Declined", canBeDismissed: true },
  ended: { rank: 5, mark: "Match over", canBeDismissed: true },
  ruling: { rank: 5, mark: "Ruling", canBeDismissed: true },
  message: { rank: 5, mark: "Message", canBeDismissed: true },
  unranking: { rank: 5, mark: "Unranked", canBeDismissed: true },
  payment: { rank: 6, mark: "Payment", canBeDismissed: true },
  reminder: { rank: 7, mark: "" },
};

/**
 * @typedef {object} Item
 * @property {string} id The same news always has the same id.
 * @property {keyof typeof KINDS} kind
 * @property {string} time When it happened, or its deadline if it is urgent.
 * @property {() => Child} text
 * @property {string} href Where to act on it. If that is exactly this page's path, the page itself says it all.
 * @property {string} label The text of the link.
 * @property {() => HTMLElement} [button] Replaces the link.
 *
 * @typedef {object} Source
 * @property {(me: Player) => Promise<Item[]>} read
 * @property {RegExp} on The types of the events that outdate it.
 * @property {number} [seconds] How often to read it anyway, if it can change with no event in the player's feed.
 */

/** @param {Item} item @returns {Kind} */
export const kindOf = (item) => KINDS[item.kind];

/** Within a rank, the nearest deadline comes first, or else the latest news. @param {Item} a @param {Item} b */
export function byUrgency(a, b) {
  const earlierFirst = Date.parse(a.time) - Date.parse(b.time);
  return kindOf(a).rank - kindOf(b).rank || (kindOf(a).isUrgent ? earlierFirst : -earlierFirst);
}
