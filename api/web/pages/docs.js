import { onSite } from "../lib/address.js";
import { page, showVisitor } from "../lib/page.js";

page(() => {
  // Swagger UI's validator is an outside service, so it is turned off.
  SwaggerUIBundle({ url: onSite("/openapi.json"), dom_id: "#swagger", validatorUrl: null, defaultModelsExpandDepth: -1 });
  return showVisitor();
});
