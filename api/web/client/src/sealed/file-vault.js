// A vault in a folder, for Node.
//
// Node has no file locks, so programs that share the folder only ever append to its files. When two
// of them race, the order of their lines decides which one wins, and each reads back the outcome.

import { mkdir, open, readFile, readdir, rm, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import process from "node:process";

import { is32Bytes } from "../bytes.js";
import { CeeloError, NotSigned, Unusable } from "../errors.js";

/** @import { Signed } from "./record.js" */

const MAX_MATCHES = 100_000;
const MATCHES_BETWEEN_PRUNINGS = 1000;
const RECORDS = ".jsonl";

/** The default vault in Node. It keeps the records of the latest 100,000 matches. */
export class FileVault {
  #newMatches = 0;

  /** @param {string} folder It is created on first use. Its files have mode 0600. */
  constructor(folder = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "ceelo", "vault")) {
    this.folder = resolve(folder);
  }

  /** @param {string} player */
  secretOf(player) {
    return this.#explainingErrors(async () => {
      const file = this.#secretFile(player);
      const [secret] = (await textOf(file)).trim().split(/\s/);
      if (secret && !is32Bytes(secret)) throw new Error(`the secret in ${file} is damaged`);
      return secret || undefined;
    });
  }

  /** @param {string} player @param {string} secret */
  async keepSecret(player, secret) {
    if (!(await this.secretOf(player))) await this.#explainingErrors(() => append(this.#secretFile(player), secret));
    return (await this.secretOf(player)) ?? secret;
  }

  /** @param {string} player @param {string} match @param {Signed} signed @param {(last: Signed, next: Signed) => void} check */
  record(player, match, signed, check) {
    return this.#explainingErrors(async () => {
      const [file, line] = [this.#recordsFile(player, match), JSON.stringify(signed)];
      const before = await linesOf(file);
      checkAfter(before, signed, check);
      await append(file, line);
      const lines = await linesOf(file);
      if (!lines.includes(line, before.length)) throw new Error(`${file} is damaged`);
      checkAfter(lines.slice(0, lines.lastIndexOf(line)), signed, check);
      if (!before.length && this.#newMatches++ % MATCHES_BETWEEN_PRUNINGS === 0) await this.#prune();
    });
  }

  /** @param {string} player @param {string} match @returns {Promise<string | undefined>} */
  digestOf(player, match) {
    return this.#explainingErrors(async () => {
      const [first] = await linesOf(this.#recordsFile(player, match));
      return first && JSON.parse(first).digest;
    });
  }

  // The server chooses the ids, so they are escaped before they become part of a path.

  /** @param {string} player */
  #secretFile(player) {
    return join(this.folder, `${encodeURIComponent(player)}.secret`);
  }

  /** @param {string} player @param {string} match */
  #recordsFile(player, match) {
    return join(this.folder, encodeURIComponent(`${player}.${match}`) + RECORDS);
  }

  async #prune() {
    const files = (await readdir(this.folder)).filter((name) => name.endsWith(RECORDS)).map((name) => join(this.folder, name));
    if (files.length <= MAX_MATCHES) return;
    // Another program may be removing the same files.
    const dated = await Promise.all(files.map(async (file) => ({ file, time: await stat(file).then((it) => it.mtimeMs, () => 0) })));
    for (const { file } of dated.sort((a, b) => b.time - a.time).slice(MAX_MATCHES)) await rm(file, { force: true });
  }

  /** @template T @param {() => Promise<T>} work */
  #explainingErrors(work) {
    return work().catch((error) => Promise.reject(error instanceof CeeloError ? error : new Unusable(`Cannot use ${this.folder} as a vault: ${error.message}`, error)));
  }
}

/** Checks `signed` against the last valid line. @param {string[]} lines @param {Signed} signed @param {(last: Signed, next: Signed) => void} check */
function checkAfter(lines, signed, check) {
  let last;
  for (const record of lines.map((line) => JSON.parse(line))) {
    try {
      if (last) check(last, record);
      last = record;
    } catch (error) {
      // This line lost a race, so its writer signed nothing.
      if (!(error instanceof NotSigned)) throw error;
    }
  }
  if (last) check(last, signed);
}

/** @param {string} file @returns {Promise<string>} */
const textOf = (file) => readFile(file, "utf8").catch((error) => (error.code === "ENOENT" ? "" : Promise.reject(error)));

/** Leaves out a last line that another program is still writing. @param {string} file */
const linesOf = async (file) => (await textOf(file)).split("\n").slice(0, -1);

/** The line is on disk when this returns. @param {string} file @param {string} line */
async function append(file, line) {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await withSyncedFile(file, "a", (handle) => handle.appendFile(`${line}\n`));
  // A new file survives a power cut only if its folder is synced too. Windows cannot sync a folder.
  if (process.platform !== "win32") await withSyncedFile(dirname(file), "r", async () => {});
}

/** @param {string} path @param {string} flags @param {(handle: import("node:fs/promises").FileHandle) => Promise<void>} work */
async function withSyncedFile(path, flags, work) {
  const handle = await open(path, flags, 0o600);
  try {
    await work(handle);
    await handle.sync();
  } finally {
    await handle.close();
  }
}
