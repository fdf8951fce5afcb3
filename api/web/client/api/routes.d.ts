// Looks up a route's fields and response in the types that are generated from OpenAPI.

import type { components, paths } from "./openapi.js";

/** Every schema of the API by name, such as `Schemas["Dispute"]`. */
export type Schemas = components["schemas"];

type PathWith<Method extends "get" | "post"> = { [P in keyof paths]: paths[P] extends Record<Method, object> ? P : never }[keyof paths];

export type GetPath = PathWith<"get">;
export type PostPath = PathWith<"post">;
export type ListPath = { [P in GetPath]: GetResponse<P> extends { items: unknown[]; next: string | null } ? P : never }[GetPath];

// TypeScript allows any field in an object whose type is `{}`, so an empty one needs this type.
type Closed<Fields> = [keyof Fields] extends [never] ? Record<string, never> : Fields;
type OrEmpty<Fields> = [Fields] extends [never] ? {} : Fields;
type IdOf<P> = P extends `${string}{id}${string}` ? { id: string } : {};
type QueryOf<Operation> = Operation extends { parameters: { query?: infer Query } } ? OrEmpty<NonNullable<Query>> : {};
type BodyOf<Operation> = Operation extends { requestBody?: { content: { "application/json": infer Body } } } ? Body : {};
type ContentOf<Response> = Response extends { content: infer Content } ? Content[keyof Content] : never;
type ResponseOf<Operation> = Operation extends { responses: infer Responses } ? ContentOf<Responses[keyof Responses]> : never;

/** A route's query parameters, and the `id` in its path if it has one. */
export type GetFields<P extends GetPath> = Closed<IdOf<P> & QueryOf<paths[P]["get"]>>;
/** A command's body, and the `id` in its path if it has one. */
export type PostFields<P extends PostPath> = Closed<IdOf<P> & BodyOf<paths[P]["post"]>>;

export type GetResponse<P extends GetPath> = ResponseOf<paths[P]["get"]>;
export type PostResponse<P extends PostPath> = ResponseOf<paths[P]["post"]>;
export type ListItem<P extends ListPath> = GetResponse<P> extends { items: (infer Item)[] } ? Item : never;

export interface PostOptions<P extends PostPath> {
  /** Your own idempotency key. By default the client generates one. */
  key?: string;
  /** The version of the match for which the command is meant. */
  ifMatch?: number;
  query?: Closed<QueryOf<paths[P]["post"]>>;
}

/** The fields may be left out if none of them is required. */
type Arguments<Fields, Options> = {} extends Fields ? [fields?: Fields, options?: Options] : [fields: Fields, options?: Options];

export type GetArguments<P extends GetPath> = Arguments<GetFields<P>, { signal?: AbortSignal }>;
export type PostArguments<P extends PostPath> = Arguments<PostFields<P>, PostOptions<P>>;
