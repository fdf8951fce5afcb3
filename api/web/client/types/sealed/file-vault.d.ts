/** The default vault in Node. It keeps the records of the latest 100,000 matches. */
export class FileVault {
    /** @param {string} folder It is created on first use. Its files have mode 0600. */
    constructor(folder?: string);
    folder: string;
    /** @param {string} player */
    secretOf(player: string): Promise<string | undefined>;
    /** @param {string} player @param {string} secret */
    keepSecret(player: string, secret: string): Promise<string>;
    /** @param {string} player @param {string} match @param {Signed} signed @param {(last: Signed, next: Signed) => void} check */
    record(player: string, match: string, signed: Signed, check: (last: Signed, next: Signed) => void): Promise<void>;
    /** @param {string} player @param {string} match @returns {Promise<string | undefined>} */
    digestOf(player: string, match: string): Promise<string | undefined>;
    #private;
}
import type { Signed } from "./record.js";
