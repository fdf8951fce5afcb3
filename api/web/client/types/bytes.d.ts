/** The link of a hash chain that many rounds earlier. @param {string} link @param {number} rounds */
export function roundsBack(link: string, rounds: number): Promise<string>;
/** HMAC-SHA-256. @param {string} secret @returns {Promise<(message: string) => Promise<string>>} */
export function keyedBy(secret: string): Promise<(message: string) => Promise<string>>;
export function bytesOf(hex: string): Uint8Array<ArrayBuffer>;
export function hexOf(bytes: ArrayBuffer | Uint8Array): string;
export function utf8(text: string): Uint8Array<ArrayBuffer>;
export function is32Bytes(text: unknown): text is string;
export function random(): string;
export function sha256(bytes: BufferSource): Promise<string>;
