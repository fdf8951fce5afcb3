import { onSite } from "../lib/address.js";
import { page, showVisitor } from "../lib/page.js";

page(() => {
  // Its validator is an outside service.
  SwaggerUIBundle({ url: onSite("/openapi.json"), dom_id: "#swagger", validatorUrl: null, defaultModelsExpandDepth: -1 });
  return showVisitor();
});
