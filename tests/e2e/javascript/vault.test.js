// The vault in a folder, which several programs may share.

import assert from "node:assert/strict";
import { appendFile, mkdtemp, readdir, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";

import { NotSigned } from "ceelo-client";
import { FileVault } from "ceelo-client/file-vault";

const newFolder = async () => join(await mkdtemp("vault-"), "new");
const SECRET = "ab".repeat(32);
const signed = (terms) => ({ digest: "digest", terms });
function allowOnlyARepeat(last, next) {
  if (last.terms !== next.terms) throw new NotSigned("already_signed", "No.");
}

test("programs that race get one secret and sign one amount", async () => {
  const folder = await newFolder();
  const vaults = Array.from({ length: 10 }, () => new FileVault(folder));
  const secrets = await Promise.all(vaults.map((vault, n) => vault.keepSecret("ada", String(n).repeat(64))));
  assert.equal(new Set(secrets).size, 1);
  const race = async () => (await Promise.allSettled(vaults.map((vault, n) => vault.record("ada", "match", signed(n), allowOnlyARepeat)))).map((it) => it.reason?.code);
  const first = await race();
  assert.equal(first.filter((code) => code === "already_signed").length, 9);
  assert.deepEqual(await race(), first);
});

test("its files are private, and stay in its folder", async () => {
  const vault = new FileVault(await newFolder());
  await vault.keepSecret("../ada", SECRET);
  await vault.record("../ada", "/../../match", signed(1), allowOnlyARepeat);
  const modes = await Promise.all([".", ...(await readdir(vault.folder))].map(async (name) => (await stat(join(vault.folder, name))).mode & 0o777));
  assert.deepEqual(modes, [0o700, 0o600, 0o600]);
});

test("a secret that an editor saved still works, and damage is reported", async () => {
  const vault = new FileVault(await newFolder());
  await vault.record("ada", "match", signed(1), allowOnlyARepeat);
  await writeFile(join(vault.folder, "ada.secret"), `\uFEFF${SECRET}\r\n`);
  assert.equal(await vault.keepSecret("ada", "cd".repeat(32)), SECRET);
  await writeFile(join(vault.folder, "ada.secret"), SECRET.slice(1));
  await assert.rejects(vault.keepSecret("ada", SECRET), { name: "Unusable", message: /ada.secret is damaged/ });
  await appendFile(join(vault.folder, "ada.match.jsonl"), '{"dig');
  await assert.rejects(vault.record("ada", "match", signed(1), allowOnlyARepeat), { name: "Unusable", message: /damaged/ });
  await assert.rejects(new FileVault(join(vault.folder, "ada.secret")).keepSecret("ada", SECRET), { name: "Unusable", message: /ENOTDIR/ });
});
