/** @import { Signed } from "./record.js" */
/**
 * A method that writes must be atomic for all who share the vault, and durable when it resolves.
 * @typedef {object} Vault
 * @property {(player: string) => Promise<string | undefined>} secretOf
 * @property {(player: string, secret: string) => Promise<string>} keepSecret Stores `secret` unless the player has one, and returns the one that is stored.
 * @property {(player: string, match: string, signed: Signed, check: (last: Signed, next: Signed) => void) => Promise<void>} record Replaces the last record. If there is one, `check` gets it first, and may throw.
 * @property {(player: string, match: string) => Promise<string | undefined>} digestOf Returns the `digest` of the record, if there is one.
 */
/** The entry point for Node replaces this function. @type {{newVault: () => Vault}} */
export const defaults: {
    newVault: () => Vault;
};
/**
 * A method that writes must be atomic for all who share the vault, and durable when it resolves.
 */
export type Vault = {
    secretOf: (player: string) => Promise<string | undefined>;
    /**
     * Stores `secret` unless the player has one, and returns the one that is stored.
     */
    keepSecret: (player: string, secret: string) => Promise<string>;
    /**
     * Replaces the last record. If there is one, `check` gets it first, and may throw.
     */
    record: (player: string, match: string, signed: Signed, check: (last: Signed, next: Signed) => void) => Promise<void>;
    /**
     * Returns the `digest` of the record, if there is one.
     */
    digestOf: (player: string, match: string) => Promise<string | undefined>;
};
import type { Signed } from "./record.js";
