export class Signer {
    /** @param {Vault} vault */
    constructor(vault: Vault);
    /**
     * Returns the fields of a join or a start: a new seed and, at a sealed table, its seal.
     * @param {Match} match @param {string} player @param {Read} read @param {string} [invite]
     * @returns {Promise<Schemas["Seed"]>}
     */
    forSitting(match: Match, player: string, read: Read, invite?: string): Promise<Schemas["Seed"]>;
    /**
     * Returns what the move that is due must carry, beside a bet's amount.
     * @param {Match} match @param {string} player @param {Read} read @param {number | null} [amount]
     * @returns {Promise<{signature?: string, link?: string}>}
     */
    forMove(match: Match, player: string, read: Read, amount?: number | null): Promise<{
        signature?: string;
        link?: string;
    }>;
    /** Throws NotSigned unless the vault has the secret of this public key. @param {string} player @param {string | null | undefined} key */
    keysOfSeat(player: string, key: string | null | undefined): Promise<{
        key: string;
        link({ id, options: { rounds }, digest }: Match, seed: string, round: number): Promise<string>;
        sign: (said: string) => Promise<string>;
        hasSigned: (said: string, signature: string) => Promise<boolean>;
    }>;
    #private;
}
export function mayJoinUnseen(rematch: Match, ended: Match): boolean;
export type Keys = Awaited<ReturnType<typeof keysOf>>;
import type { Match } from "../index.js";
import type { Read } from "./history.js";
import type { Schemas } from "../index.js";
import type { Vault } from "./vault.js";
import { keysOf } from "./keys.js";
