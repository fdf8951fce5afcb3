// Runs npm's oidc-provider on loopback. See oidc_provider.py, which starts it.
import { generateKeyPairSync } from "node:crypto";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const require = createRequire(new URL("../../.ci/pages/", import.meta.url));
const { default: Provider } = await import(pathToFileURL(require.resolve("oidc-provider")));

const { port, client } = JSON.parse(process.argv[2]);
const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [client],
  jwks: { keys: [privateKey.export({ format: "jwk" })] },
  cookies: { keys: ["only for tests"] },
  pkce: { required: () => true },
});

// The built-in pages import a font from the internet, which a test must not request.
provider.use(async (context, next) => {
  await next();
  if (typeof context.body === "string") {
    context.body = context.body.replace(/@import url\(.*?\);/g, "");
  }
});
provider.listen(port, "127.0.0.1");

// Standard input closes when the test's process ends, however it ends.
process.stdin.on("end", () => process.exit()).resume();
