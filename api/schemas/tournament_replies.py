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
from ceelo_es.domain.match.state import STATUSES
from ceelo_es.domain.tournament.events import REASONS_TO_CANCEL

Pairing = schema(
    "Pairing",
    players=list_of(
        string(),
        "The ids of the players, in the order of the draw. A player who is alone has a bye, and "
        "advances without a match.",
    ),
    matches=list_of(
        string(),
        "The ids of the pairing's matches. A tied match is played again, so all except the last "
        "were ties.",
    ),
    winner=string(
        "The id of the player who advances. It is null until the pairing is decided.", nullable=True
    ),
    reason=open_enum(
        pairing.REASONS,
        "The reason why the winner advances. It is null until the pairing is decided. With "
        "`both_out`, both players are out, and the earlier one in the draw fills the place. Only "
        "revision 1 has `no_show` and `left`.",
        nullable=True,
    ),
)
Tournament = schema(
    "Tournament",
    id=string(),
    title=string("The title, as the host typed it."),
    status=open_enum(STATUSES),
    version=integer("The number of events in the tournament."),
    revision=integer("The version of the rules that the tournament is played under."),
    host=string("The host's player id."),
    options=nested(TournamentOptions),
    created=timestamp(),
    ended=timestamp(nullable=True),
    commitment=string("The SHA-256 hash of the server's secret seed for the draw, in hex."),
    pool=integer("The cash that is in the prize pool now."),
    entrants=list_of(
        schema("Entrant", player=string("The player's id."), name=string()),
        "The players, in the order in which they entered. The host is first.",
    ),
    free_places=integer(
        "The number of places that anyone may take. Places reserved for guests are not counted."
    ),
    awaited=list_of(
        string(), "The ids of the guests who have neither taken nor declined their places."
    ),
    suspended=list_of(
        string(),
        "The ids of the entrants whom a suspension put out after the start. They have had their "
        "fees back.",
    ),
    stages=list_of(
        list_of(Pairing),
        "The stages that have begun, in order. Each stage is a list of its pairings.",
    ),
    champion=string(
        "The id of the player who won. It is null until the tournament is finished.", nullable=True
    ),
    prizes=list_of(
        schema("Prize", player=string("The player's id."), amount=integer()),
        "The prizes that were paid, with the champion's first. A prize of 0 is left out.",
    ),
    cancelled_as=open_enum(
        REASONS_TO_CANCEL,
        "The reason why the tournament was cancelled, or null if it was not.",
        nullable=True,
    ),
)
Event = schema("TournamentEvent", replies.Event)
