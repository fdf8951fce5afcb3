import { page } from "../lib/frame.js";

page(() => {});
