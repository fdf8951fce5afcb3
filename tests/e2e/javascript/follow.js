// Prints where a feed starts, then the position of each item, and then the code of the error that ends it.

import { Client } from "ceelo-client";

const [url, token, way] = process.argv.slice(2);
const feed = await new Client(url, { token, patience: Infinity }).feed({ socket: way === "socket" });
console.log("following");
try {
  for await (const page of feed) for (const item of page.items) console.log(item.position);
} catch (error) {
  console.log(error.code);
}
