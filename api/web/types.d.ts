// The shapes that the scripts' JSDoc names. Only the type checker reads this file.

type Child = Node | string | number | false | null | undefined | Child[];
type Attributes = Record<string, any>;
/** A row of a list, a reply or a form's values, whose fields /openapi.json has. */
type Row = Record<string, any>;
type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;
/** Each heading, with its cell. A heading that begins with # is of figures, and one with * is of long text. */
type Columns<T = Row> = Record<string, (row: T) => Child>;

interface Reading { token?: string; query?: Row }
interface Problem { status: number; code: string; detail: string; errors?: Record<string, string[]>; match?: string; odds?: string; paid?: number }
interface Player { id: string; name: string; balance: number; token: string }
interface Provider { issuer: string; name: string }
interface Session { id: string; started: string; method: string; device: string | null; issuer: string | null; current: boolean }
interface Identity { id: string; issuer: string; linked: string }
interface WaysIn { sessions: Session[]; identities: Identity[] }
interface Staff { id: string; name: string; role: string; token: string }

interface Holding { stack: number; bet: number; score: number; dice: number[] | null }
interface Seat extends Holding { seat: number; player: string; name: string; bot: boolean; left: boolean; cashed_out: boolean; buy_in: number; key?: string; chain?: string }
interface Turn { seat: number; action: string; min: number | null; max: number | null; deadline: string; prompt: string }
interface Offer { seat: number; on: string; odds: string; payout?: number }
interface SideBet extends Offer { bet: string; player: string; amount: number }
interface Round { round: number; first: number | null; banker: number | null; point: number | null; bank: number; pot: number; out: number[]; forfeited?: number[] }
interface Match extends Round {
  id: string; rules: string; revision: number; status: string; version: number; options: Row; created: string; ended: string | null;
  commitment: string; rematch_of: string | null; last_roll: Row | null; side_bets: SideBet[]; turn: Turn | null;
  seats: Seat[]; winners: number[]; free_seats: number; awaited: string[]; digest?: string;
}
interface Setting {
  name: string; type: string; label: string; help: string; range: number[] | null; values: any[] | null; default: any; defaults_to: string | null;
  suggested: any; house_rules: { value: any; says: string }[]; excludes?: string[]; members?: Setting[];
}
interface Move { name: string; takes_amount: boolean; is_cash: boolean; event: string; help: string; label: string; optional_label: string; zero_label: string }
interface Game {
  name: string; title: string; help: string; steps: string[]; moves: Move[]; options: Setting[]; presets: { name: string; title: string; help: string; options: Row }[];
  cash_option: string; has_bank: boolean; has_side_bets: boolean; plays_for_leavers_until: string; out_of_play: string; settlement_kind: string; settling_events: string[];
}
interface Pairing { players: string[]; matches: string[]; winner: string | null; reason: string | null }
interface Tournament {
  id: string; title: string; revision: number; status: string; version: number; host: string; options: Row; created: string; ended: string | null;
  commitment: string; pool: number; entrants: { player: string; name: string }[]; free_places: number; awaited: string[];
  stages: Pairing[][]; champion: string | null; prizes: { player: string; amount: number }[]; cancelled_as: string | null; suspended: string[];
}
interface LogEvent { stream: string; version: number; type: string; time: string; command: string; actor: string; data: Row }
interface Frame extends LogEvent { says: string; match?: Match; scene?: Round & { seats: (Holding & { cash: number })[] } }
interface Step { event: LogEvent; says: string; round: number; cash: number[] }
interface Replay { match: Match; steps: Step[]; verified: boolean; findings: Row[]; caveats: string[]; seals?: Row[] }

declare function SwaggerUIBundle(options: Row): void;
