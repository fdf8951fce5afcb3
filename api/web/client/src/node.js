// The entry point for Node, where the default vault is a folder.

import { FileVault } from "./sealed/file-vault.js";
import { defaults } from "./sealed/vault.js";

defaults.newVault = () => new FileVault();

export * from "./index.js";
