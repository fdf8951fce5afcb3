/** @import { Problem } from "./index.js" */
export class CeeloError extends Error {
    /** @param {string} code @param {string} detail @param {unknown} [cause] */
    constructor(code: string, detail: string, cause?: unknown);
    code: string;
    detail: string;
}
/** The server refused the request and did nothing. `problem` is the whole error response. */
export class Refused extends CeeloError {
    /** @param {Problem} problem */
    constructor(problem: Problem);
    status: number;
    problem: {
        status: number;
        title: string;
        code: string;
        detail: string;
        errors?: {
            [key: string]: string[];
        };
        match?: string;
        odds?: string;
        dispute?: string;
        closing?: string;
        balance?: number;
        paid?: number;
        version?: number;
        retry_after?: number;
        projection?: string;
    };
}
/** The server did not respond in time. To learn whether a command ran, repeat it with `key`. */
export class Unreachable extends CeeloError {
    /** @param {string} detail @param {string | undefined} key @param {unknown} cause */
    constructor(detail: string, key: string | undefined, cause: unknown);
    key: string | undefined;
}
/** The client refused to sign in a sealed match, and sent nothing. `code` says why. */
export class NotSigned extends CeeloError {
    /**
     * @param {"false_table" | "already_signed" | "no_secret"} code @param {string} detail
     * @param {number} [amount] For `already_signed`, the only amount that can be sent.
     */
    constructor(code: "false_table" | "already_signed" | "no_secret", detail: string, amount?: number);
    amount: number | undefined;
}
/** A check found a fault in the match's event with this `version`. */
export class Damaged extends CeeloError {
    /** @param {number} version @param {string} fault */
    constructor(version: number, fault: string);
    version: number;
    fault: string;
}
/** A URL, an argument, a vault or a response cannot be used. */
export class Unusable extends CeeloError {
    /** @param {string} detail @param {unknown} [cause] */
    constructor(detail: string, cause?: unknown);
}
export function falseTable(reason: string): NotSigned;
import type { Problem } from "./index.js";
