import { page, showVisitor } from "../lib/page.js";

page(() => showVisitor());
