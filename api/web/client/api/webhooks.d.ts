// The body of a webhook's request, built from the types that are generated from OpenAPI.

import type { Schemas } from "./routes.js";

type Item<Event> = Omit<Schemas["FeedItem"], "event"> & { event: Event };

// A condition on `Event` makes TypeScript build one message for each member of the union.
type MessageOf<Event extends Schemas["LoggedEvent"]> = Event extends unknown
  ? { type: Event["type"]; timestamp: string; data: Item<Pick<Event, keyof Schemas["FeedEvent"]>> }
  : never;

/** A check of `type` narrows `data`. */
export type WebhookMessage = MessageOf<Schemas["LoggedEvent"]> | (Schemas["TurnMessage"] & { type: "TurnBegan" });
