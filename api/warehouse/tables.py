"""The warehouse's tables.

The schema `verified` stores what follows from the log, and `unsigned` stores the names. Each table
that users query is a view, which joins the two.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256

from api.schemas import audit_replies, dispute_replies, replies, structs
from api.schemas.derived import schema_of
from api.warehouse.columns import Column, columns_of, declarations, is_a_name
from ceelo_es import __version__
from ceelo_es.domain.events import STAFF_PREFIX
from ceelo_es.domain.players.quoting import DELETED

# The comment on each of Ceelo's tables begins with this, which tells them from a user's own.
MARK = "Ceelo: "
UNSIGNED = "Unsigned: the server's word at the last update, which the log does not prove."


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    description: str
    columns: Sequence[Column]
    # The column that holds the party of `name`. The party of `X_name` is in `X`.
    party: str = "player"
    # The SQL of each column that is computed in the view, other than names.
    computed: Mapping[str, str] = field(default_factory=dict)
    schema: str = "verified"

    @property
    def storage(self) -> str:
        return f"{self.schema}.{self.name}"

    @property
    def stored(self) -> list[Column]:
        return [it for it in self.columns if not is_a_name(it) and it.name not in self.computed]

    def view(self) -> str:
        values = ", ".join(f'{self._value_of(it)} AS "{it.name}"' for it in self.columns)
        joins = " ".join(
            f"LEFT JOIN unsigned.parties AS {it.name}_source "
            f"ON {it.name}_source.id = right({self._party_of(it)}, 36)"
            for it in filter(is_a_name, self.columns)
        )
        return f"SELECT {values} FROM {self.storage} AS it {joins}"

    def _value_of(self, column: Column) -> str:
        if not is_a_name(column):
            return self.computed.get(column.name, f'it."{column.name}"')
        # As in the API, whatever has no player behind it is its own name, such as `house`.
        party = self._party_of(column)
        return (
            f"CASE WHEN starts_with({party}, '{STAFF_PREFIX}') "
            f"THEN {party}[{len(STAFF_PREFIX) + 1}:] "
            f"WHEN strlen({party}) < 36 OR starts_with({party}, 'pool:') THEN {party} "
            f"ELSE {column.name}_source.label END"
        )

    def _party_of(self, column: Column) -> str:
        return f'it."{self.party if column.name == "name" else column.name.removesuffix("_name")}"'


_LEG = Column("leg", "BIGINT", "The row's number among those of its event, counted from 0.")
_MATCH = Column("match", "VARCHAR", "The id of the match.")

EVENTS = Table("events", "Every event of the log.", columns_of(audit_replies.LoggedEvent))
LEDGER = Table(
    "ledger",
    "Every movement of cash.",
    [
        *columns_of(audit_replies.LedgerRow),
        _LEG,
        Column("payer", "VARCHAR", "The owner of `from`: a player's or a bot's id, or `house`."),
        Column("payee", "VARCHAR", "The owner of `to`. The house owns every tournament's pool."),
    ],
)
SETTLEMENTS = Table(
    "settlements",
    "Every contest, pot and side bet that was settled.",
    [*columns_of(audit_replies.Settlement), _LEG],
)
THROWS = Table(
    "throws",
    "Every throw of three dice.",
    [
        Column("position", "BIGINT", "The position of the throw's event in the log."),
        Column("time", "TIMESTAMP"),
        _MATCH,
        Column("version", "BIGINT", "The version of the throw's event in the match."),
        Column("round", "BIGINT"),
        Column("rules", "VARCHAR", "The game."),
        Column("player", "VARCHAR", "The id of the player or bot who threw."),
        Column("name", "VARCHAR"),
        Column("bot", "BOOLEAN"),
        *(it._replace(description="") for it in columns_of(schema_of(structs.Throw))),
        Column(
            "checked",
            "BOOLEAN",
            "Whether the dice were recomputed from the seeds. It is false in a round that is still "
            "in play, whose seed is not yet revealed.",
        ),
    ],
    computed={
        "checked": "NOT EXISTS (FROM verified.matches AS playing WHERE playing.status = 'playing' "
        "AND playing.id = it.match AND playing.round = it.round)"
    },
)
MATCHES = Table("matches", "The latest state of every match.", columns_of(replies.Match))
SEATS = Table(
    "seats",
    "The seats of every match, one in each row.",
    [
        _MATCH,
        Column("version", "BIGINT", "The number of events in the match."),
        *columns_of(schema_of(structs.Seat)),
        Column("won", "BOOLEAN", "Whether the seat is among the match's winners."),
        Column("forfeits", "BIGINT", "The number of rounds that the seat forfeited."),
    ],
)
DISPUTES = Table(
    "disputes", "The latest state of every dispute.", columns_of(dispute_replies.Dispute)
)
CLOSINGS = Table(
    "closings", "Every period that an auditor signed off.", columns_of(audit_replies.ClosingRow)
)
PLAYERS = Table(
    "players",
    "Every player who has registered. Bots are not players.",
    [
        *(
            it._replace(description="It is always null.") if it.name == "former_names" else it
            for it in columns_of(replies.PlayerName)
        ),
        Column("registered", "TIMESTAMP"),
        Column("club", "VARCHAR", "The id of the player's club, if any."),
        Column("suspended", "BOOLEAN"),
        Column("ranked", "BOOLEAN", "Whether the player may appear on the scoreboard."),
        Column("deleted", "TIMESTAMP", "The time at which the account was deleted, if it was."),
        Column("erased", "BOOLEAN", "Whether the deleted player's name and words are erased."),
    ],
    party="id",
    computed={"former_names": "NULL::VARCHAR[]"},
)
TABLES = (MATCHES, SEATS, THROWS, SETTLEMENTS, LEDGER, PLAYERS, DISPUTES, CLOSINGS, EVENTS)

# Every version must be able to read `checkpoint` and `edition` in the view `coverage`.
UPDATES = Table(
    "updates",
    "One row, which says what part of which log the warehouse holds.",
    [
        Column("origin", "VARCHAR", "The name of the log."),
        Column("size", "BIGINT", "The number of events that the tables cover."),
        Column("root", "VARCHAR", "The root hash of the log at `size`, in base64."),
        Column("checkpoint", "VARCHAR", "The signed checkpoint of that size."),
        Column(
            "edition", "VARCHAR", "The version of Ceelo, and of the tables, that made the file."
        ),
    ],
)
_LABELS = [Column("id", "VARCHAR"), Column("label", "VARCHAR")]
FIXED_NAMES = Table("fixed_names", "The names of bots and staff, which the log gives.", _LABELS)
NAMES = Table("names", UNSIGNED, _LABELS, schema="unsigned")
VERIFIED = (*TABLES, FIXED_NAMES, UPDATES)

# The name of every party. The grouping lets DuckDB skip a join that a query does not use.
_PARTIES = f"""
    SELECT id, any_value(label) AS label FROM (
        FROM {NAMES.storage}
        UNION ALL FROM {FIXED_NAMES.storage}
        UNION ALL SELECT id, '{DELETED}' FROM {PLAYERS.storage} WHERE erased
    ) GROUP BY id"""


def _definitions() -> Iterator[str]:
    yield from ("CREATE SCHEMA verified", "CREATE SCHEMA unsigned")
    for table in (*VERIFIED, NAMES):
        yield f"CREATE TABLE {table.storage} ({declarations(table.stored)})"
        yield _comment("TABLE", table.storage, table.description)
    views = [
        ("unsigned.parties", _PARTIES, UNSIGNED),
        ("coverage", f"FROM {UPDATES.storage} ORDER BY size DESC LIMIT 1", UPDATES.description),
        *((table.name, table.view(), table.description) for table in TABLES),
    ]
    for name, sql, description in views:
        yield f"CREATE VIEW {name} AS {sql}"
        yield _comment("VIEW", name, description)
    for table in TABLES:
        for column in filter(is_a_name, table.columns):
            yield _comment("COLUMN", f"{table.name}.{column.name}", UNSIGNED)


def _comment(kind: str, name: str, description: str) -> str:
    return f"COMMENT ON {kind} {name} IS $${MARK}{description}$$"


DEFINITIONS = list(_definitions())
# A file of another edition is made again, and not extended.
EDITION = f"{__version__}/{sha256(';'.join(DEFINITIONS).encode()).hexdigest()[:8]}"
