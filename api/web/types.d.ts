// The shapes that the scripts' JSDoc names. Only the type checker reads this file.

type Child = Node | string | number | false | null | undefined | Child[];
type Attributes = Record<string, any>;
/** A row of a list, a reply or a form's values, whose fields /openapi.json has. */
type Row = Record<string, any>;
type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;
/** Each heading, with its cell. A heading that begins with # is of figures, and one with * is of long text. */
type Columns<T = Row> = Record<string, (row: T) => Child>;

interface Reading { token?: string; query?: Row }

/** The API's schemas, which are generated from OpenAPI. */
type Schemas = import("./client/api/routes.js").Schemas;

type Game = Schemas["Game"];
type Identity = Schemas["LinkedIdentity"];
type Match = Schemas["Match"];
type Move = Schemas["GameMove"];
type Offer = Schemas["Offer"];
type Pairing = Schemas["Pairing"];
type Provider = Schemas["Provider"];
type Seat = Schemas["Seat"];
type Session = Schemas["Session"];
type SideBet = Schemas["OpenSideBet"];
type Tournament = Schemas["Tournament"];
type Turn = Schemas["Turn"];

type Player = Schemas["Wallet"] & { token: string };
type Staff = Schemas["StaffMember"] & { token: string };
/** The pages also make problems of their own, which have no title. */
type Problem = Omit<Schemas["Problem"], "title">;
interface WaysIn { sessions: Session[]; identities: Identity[] }

// The pages handle the options and events of any game, including one that an operator has added.
type Setting = Omit<Schemas["GameSetting"], "default" | "suggested" | "values"> & Partial<Pick<Schemas["GameOption"], "excludes" | "members">> & { default: any; suggested: any; values: any[] | null };
type AnyType<Event> = Omit<Event, "type" | "data"> & { type: string; data: Row };
type LogEvent = AnyType<Schemas["OtherEvent"]>;
type Frame = AnyType<Schemas["OtherFrame"]>;
type Step = Omit<Schemas["Step"], "event"> & { event: LogEvent };
type Replay = Omit<Schemas["Replay"], "steps"> & { steps: Step[] };

declare function SwaggerUIBundle(options: Row): void;
