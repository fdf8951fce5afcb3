"""The schemas of replies about tournaments."""

from api.schemas import replies
from api.schemas.builders import (
    integer,
    list_of,
    nested,
    open_enum,
    schema,
    string,
    timestamp,
)
from api.schemas.events import TournamentOptions
from ceelo_es.domain.match import pairing
from ceelo_es.domain.match.commands import RESTORED
from ceelo_es.domain.match.state import STATUSES
from ceelo_es.domain.tournament.events import EXPIRED, HOST_LEFT

Pairing = schema(
    "Pairing",
    players=list_of(string(), "In the order of the draw. One alone has a bye."),
    matches=list_of(string(), "Their ids. All but the last were ties."),
    winner=string("Who goes on.", nullable=True),
    reason=open_enum(pairing.REASONS, nullable=True),
)
Tournament = schema(
    "Tournament",
    id=string(),
    title=string("The host's own text."),
    status=open_enum(STATUSES),
    version=integer(),
    host=string(),
    options=nested(TournamentOptions),
    created=timestamp(),
    ended=timestamp(nullable=True),
    commitment=string("The SHA-256 of the server's seed for the draw, in hex."),
    pool=integer("What it holds now."),
    entrants=list_of(
        schema("Entrant", player=string(), name=string()), "In order of entry, host first."
    ),
    free_places=integer("Those that anyone may take: not kept for a guest."),
    awaited=list_of(string(), "The guests who have not yet taken the places kept for them."),
    stages=list_of(list_of(Pairing), "Those that have begun."),
    champion=string(nullable=True),
    prizes=list_of(
        schema("Prize", player=string(), amount=integer()), "Those over 0, champion first."
    ),
    cancelled_as=open_enum((HOST_LEFT, EXPIRED, RESTORED), nullable=True),
)
Event = schema("TournamentEvent", replies.Event)
