"""The replies about tournaments."""

from api.schemas.events import TOURNAMENT_TYPES, TournamentOptions, event_shape
from api.schemas.shapes import many, one, shape, text, time, whole, word
from ceelo_es.domain.match import pairing
from ceelo_es.domain.match.commands import RESTORED
from ceelo_es.domain.match.state import STATUSES
from ceelo_es.domain.tournament.events import EXPIRED, HOST_LEFT

Pairing = shape(
    "Pairing",
    players=many(text(), "In the order of the draw. One alone has a bye."),
    matches=many(text(), "Their ids. All but the last were ties."),
    winner=text("Who goes on.", null=True),
    reason=word(pairing.REASONS, null=True),
)
Tournament = shape(
    "Tournament",
    id=text(),
    title=text("The host's own text."),
    status=word(STATUSES),
    version=whole(),
    host=text(),
    options=one(TournamentOptions),
    created=time(),
    ended=time(null=True),
    commitment=text("The SHA-256 of the server's seed for the draw, in hex."),
    pool=whole("What it holds now."),
    entrants=many(shape("Entrant", player=text(), name=text()), "In order of entry, host first."),
    free_places=whole("Those that anyone may take: not kept for a guest."),
    awaited=many(text(), "The guests who have not yet taken the places kept for them."),
    stages=many(many(Pairing), "Those that have begun."),
    champion=text(null=True),
    prizes=many(shape("Prize", player=text(), amount=whole()), "Those over 0, champion first."),
    cancelled_as=word((HOST_LEFT, EXPIRED, RESTORED), null=True),
)
Event = event_shape("TournamentEvent", TOURNAMENT_TYPES)
