/**
 * Connects, and sends `hello` as the first message. `closed` resolves when the connection is over.
 * @param {string} root The server's HTTP URL, with no final slash.
 * @param {{token?: string, after?: number, log?: string}} hello
 * @param {(message: any) => void} onMessage
 */
export function openSocket(root: string, hello: {
    token?: string;
    after?: number;
    log?: string;
}, onMessage: (message: any) => void): {
    send: (message: object) => void;
    close: () => void;
    closed: Promise<{
        wasSilent: boolean;
    }>;
};
export const SILENCE_MILLISECONDS: 7000;
