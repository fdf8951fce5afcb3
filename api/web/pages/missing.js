import { page, showVisitor } from "../lib/frame.js";

page(() => showVisitor());
