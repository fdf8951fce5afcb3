// The package's public names. Any other name may change.

export { Client, moverOf } from "./client.js";
export { checkDice } from "./dice.js";
export { CeeloError, Damaged, NotSigned, Refused, Unreachable, Unusable } from "./errors.js";
export { BrowserVault } from "./sealed/browser-vault.js";

/** @typedef {import("../api/routes.js").Schemas} Schemas */
/** @typedef {Schemas["Event"]} Event */
/** @typedef {Schemas["FeedEvent"]} FeedEvent */
/** @typedef {Schemas["FeedItem"]} FeedItem */
/** @typedef {Schemas["FeedPage"]} FeedPage */
/** @typedef {Schemas["Match"]} Match */
/** @typedef {Schemas["Problem"]} Problem */
/** @typedef {Schemas["Tournament"]} Tournament */
/** @typedef {import("../api/webhooks.js").WebhookMessage} WebhookMessage */

/** @typedef {import("./client.js").ClientOptions} ClientOptions */
/** @typedef {import("./client.js").FeedOptions} FeedOptions */
/** @typedef {import("./dice.js").DiceCheck} DiceCheck */
/** @typedef {import("./sealed/record.js").Signed} Signed */
/** @typedef {import("./sealed/vault.js").Vault} Vault */
