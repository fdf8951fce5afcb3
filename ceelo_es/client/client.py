"""The client of one caller: a player, a club, a club's member, staff or an anonymous reader."""

from ceelo_es.client.methods.accounts import AccountMethods
from ceelo_es.client.methods.disputes import DisputeMethods
from ceelo_es.client.methods.feeds import FeedMethods
from ceelo_es.client.methods.play import PlayMethods
from ceelo_es.client.methods.sessions import SessionMethods
from ceelo_es.client.methods.side_bets import SideBetMethods
from ceelo_es.client.methods.tournaments import TournamentMethods


class Client(
    AccountMethods,
    SessionMethods,
    PlayMethods,
    SideBetMethods,
    TournamentMethods,
    DisputeMethods,
    FeedMethods,
):
    """A synchronous client, which threads may share.

    Every command has an idempotency key and is retried until the server responds. After `patience`
    seconds of failures, the client raises Unreachable. If the server refuses a request, it raises
    Refused. The `vault` file stores the secret for sealed matches, and what the player has signed.
    """
