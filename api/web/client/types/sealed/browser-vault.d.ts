/** The default vault in a browser. It keeps the records of the latest 1,000 matches. */
export class BrowserVault {
    /** @param {string} player @returns {Promise<string | undefined>} */
    secretOf(player: string): Promise<string | undefined>;
    /** @param {string} player @param {string} secret @returns {Promise<string>} */
    keepSecret(player: string, secret: string): Promise<string>;
    /** @param {string} player @param {string} match @param {Signed} signed @param {(last: Signed, next: Signed) => void} check */
    record(player: string, match: string, signed: Signed, check: (last: Signed, next: Signed) => void): Promise<void>;
    /** @param {string} player @param {string} match @returns {Promise<string | undefined>} */
    digestOf(player: string, match: string): Promise<string | undefined>;
}
import type { Signed } from "./record.js";
