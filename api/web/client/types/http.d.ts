/**
 * Returns the whole body of a successful response, or throws AttemptFailed.
 * @param {string} root The server's URL, with no final slash. @param {Request} request
 */
export function send(root: string, request: Request): Promise<Blob>;
/** One attempt failed. It has a `status` if something responded, and a `problem` if that was Ceelo. */
export class AttemptFailed extends Error {
    /** @param {string} reason @param {{status?: number, problem?: Problem, retryAfterSeconds?: number}} response */
    constructor(reason: string, { status, problem, retryAfterSeconds }?: {
        status?: number;
        problem?: Problem;
        retryAfterSeconds?: number;
    });
    status: number | undefined;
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
    } | undefined;
    retryAfterSeconds: number;
}
export function isPlain(text: unknown): boolean;
export function parseJson(body: Blob): Promise<any>;
export function whyCutShort(body: Blob): Promise<string | undefined>;
export type Request = {
    path: string;
    /**
     * Null and undefined values are left out.
     */
    query?: Record<string, unknown> | undefined;
    token?: string | undefined;
    /**
     * The player for whom a club acts.
     */
    member?: string | undefined;
    /**
     * Without it, the request is a GET.
     */
    command?: {
        key: string;
        body: object;
        ifMatch?: number;
    } | undefined;
    signal?: AbortSignal | undefined;
    fetchOptions?: RequestInit | undefined;
    onHeaders?: ((headers: Headers) => void) | undefined;
};
import type { Problem } from "./index.js";
