import { page } from "../lib/frame.js";

page(() => {
  // Its validator is an outside service.
  SwaggerUIBundle({ url: "/openapi.json", dom_id: "#swagger", validatorUrl: null, defaultModelsExpandDepth: -1 });
});
