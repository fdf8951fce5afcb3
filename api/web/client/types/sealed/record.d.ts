/**
 * Throws NotSigned unless `next` repeats the last signature or comes later in the match. A revealed
 * link discloses all the links before it, so going back would leak the dice.
 * @param {Signed} last @param {Signed} next
 */
export function checkThatItFollows(last: Signed, next: Signed): void;
export type Signed = {
    digest: string;
    /**
     * The other seats' chains, once they can no longer change.
     */
    chains: string | null;
    round: number;
    action: string;
    terms: string;
};
