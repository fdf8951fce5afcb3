// The ids of players, matches, tournaments and disputes, which all have one shape.

const ID = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/i;

/** The first id in a pasted link, account or line of a report. @param {string} text */
export const idIn = (text) => ID.exec(text)?.[0].toLowerCase();

/** @param {string} text */
export const isId = (text) => idIn(text) === text.toLowerCase();

/** Ids that were made at about the same time begin alike, so the end tells them apart. @param {string} id */
export const shortId = (id) => `…${id.slice(-6)}`;
