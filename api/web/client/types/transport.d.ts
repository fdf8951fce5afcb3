/** @typedef {Record<string, unknown>} Fields A query or a body. Its `id` replaces the `{id}` in the path. */
export class Transport {
    /** @param {{url: string, token?: string, member?: string, patience: number}} caller */
    constructor({ url, token, member, patience }: {
        url: string;
        token?: string;
        member?: string;
        patience: number;
    });
    url: string;
    token: string | undefined;
    member: string | undefined;
    patience: number;
    /** Returns the parsed response, or its text if it is not JSON. @param {string} route @param {Fields} fields @param {{signal?: AbortSignal}} options @returns {Promise<any>} */
    get(route: string, fields?: Fields, { signal, ...unknown }?: {
        signal?: AbortSignal;
    }): Promise<any>;
    /** @param {string} route @param {Fields} fields @param {{key?: string, ifMatch?: number, query?: Fields}} options @returns {Promise<any>} */
    post(route: string, fields?: Fields, { key, ifMatch, query, ...unknown }?: {
        key?: string;
        ifMatch?: number;
        query?: Fields;
    }): Promise<any>;
}
/**
 * A query or a body. Its `id` replaces the `{id}` in the path.
 */
export type Fields = Record<string, unknown>;
