"""The routes with which an operator supports players and corrects their cash."""

from msgspec.structs import asdict, replace

from api.bootstrap import Services
from api.http.pagination import Pager
from api.http.routing import Call, Routes
from api.routes.players import payment_reply, player_reply, token_reply
from api.schemas import account_replies, queries, replies, requests
from api.schemas.builders import page
from api.schemas.requests import SOME_PLAYER, SOME_POSITION
from api.schemas.serializers import Json
from ceelo_es.application import commands
from ceelo_es.application.callers import STAFF
from ceelo_es.application.result import Result
from ceelo_es.domain.admin.staff import CLUB, Staff, StaffAppointed
from ceelo_es.domain.catalog import from_leaf
from ceelo_es.domain.disputes.dispute import Dispute
from ceelo_es.domain.events import STAFF_PREFIX
from ceelo_es.domain.ledger import movements
from ceelo_es.domain.players.nicknames import nickname
from projections import events, ledger
from projections.queries import slice_of
from projections.reports.export import Export
from projections.tree import TREE

routes = Routes(
    "support",
    "With these routes an operator helps players and corrects their cash. Each action is recorded "
    "as an event that names who did it, and takes effect at once on every server. The player can "
    "read its memo.",
)


@routes.read("/v1/staff/me", replies.StaffMember, (*STAFF, CLUB))
def get_staff_member(call: Call) -> Json:
    """Identify a staff or club token.

    The response has the id, name and role of the token's holder. A club uses this id in the `club`
    filter of the scoreboard, the match list and the tournament list.
    """
    caller = call.caller
    return {"id": caller.id, "name": caller.actor.removeprefix(STAFF_PREFIX), "role": caller.role}


@routes.read("/v1/staff", page(replies.StaffListing), STAFF, query=queries.Staff)
def list_staff(call: Call) -> Json:
    """List the operators and auditors.

    The oldest appointment comes first. The list includes those whose tokens were revoked.
    """
    pager, roles = Pager(call), [call.query["role"]] if "role" in call.query else STAFF
    appointments = Export(call.services.projections, TREE).pages(
        events.leaves, {"type": StaffAppointed.__name__}
    )
    ids = [from_leaf(leaf).stream for leaves in appointments for leaf in leaves]
    loaded = (call.services.reader.load(Staff, id) for id in ids)
    return pager.reply(slice_of([asdict(it) for it in loaded if it.role in roles], pager.paging))


@routes.command(
    "/v1/grants",
    replies.Payment,
    payment_reply,
    body=requests.Grant,
    examples={"with a player's id": {"to": SOME_PLAYER, "amount": 100, "memo": "A prize"}},
    statuses=[201],
)
def grant(call: Call) -> commands.Grant:
    """Grant cash to a player.

    The cash moves from the house to the player's wallet. An amount over the server's payout limit
    gets 422.
    """
    return commands.Grant(**call.body)


@routes.command(
    "/v1/reclaims",
    replies.Payment,
    payment_reply,
    body=requests.Reclaim,
    examples={"with a player's id": {"from": SOME_PLAYER, "amount": 100, "memo": "Paid twice"}},
    statuses=[201],
)
def reclaim(call: Call) -> commands.Reclaim:
    """Reclaim cash from a player.

    The cash moves from the player's wallet to the house. A wallet never goes below 0. If it holds
    too little, nothing moves, and the request fails with 409 `insufficient_funds`.
    """
    return commands.Reclaim(**call.body)


def with_debit(services: Services, command: commands.Command) -> commands.Command:
    """Looks up the transfer that a command concerns in the ledger, and adds its debit event."""
    transfer = None
    if isinstance(command, commands.Reverse | commands.DisputeTransfer):
        transfer = command.transfer
    elif isinstance(command, commands.Rule) and command.compensation:
        transfer = services.reader.load(Dispute, command.dispute).transfer
    if transfer is None:
        return command
    with services.projections.view(ledger.LEDGER) as view:
        return replace(command, debit=ledger.debit_of(view, transfer))


def _reversal_reply(_: Call, result: Result) -> Json:
    event = result.events[0]
    return {"event": event, "movement": movements.of_reversal(event.data)}


@routes.command(
    "/v1/transfers/<id>/reversal",
    replies.Reversal,
    _reversal_reply,
    body=requests.Reversing,
    examples={"reverse": {"memo": "Sent to the wrong player"}},
    statuses=[201],
    look_up=with_debit,
)
def reverse_transfer(call: Call) -> commands.Reverse:
    """Reverse a transfer.

    The whole amount moves back from the payee to the payer. Both players can read the memo. A
    reversal needs no dispute, and each transfer can be reversed only once.

    If the payee's wallet holds too little, nothing moves. The request then fails with 409
    `insufficient_funds`, which has the wallet's `balance`.

    If a ruling has paid compensation for the transfer, the request fails with 409
    `already_compensated`, which says how much was `paid`. `even_if_compensated` overrides that.
    """
    return commands.Reverse(call.id, **call.body)


@routes.command(
    "/v1/players/<id>/token",
    replies.Token,
    token_reply,
    body=requests.TokenReplacement,
    examples={"replace": {"memo": "A lost phone"}},
    statuses=[201],
    takes_ended_token=True,
)
def replace_token(call: Call) -> commands.ReplaceToken:
    """Replace all of a player's tokens with one.

    A player can replace their own token, and an operator can replace any player's. A club can
    replace a member's, with that member's id as `Ceelo-Player`. The response has the new token, and
    all the player's other sessions end at once. Their linked identities stay, unless you give
    `unlink`.

    There is one exception, for a lost response. If you replace your own token with an
    `Idempotency-Key` of 32 characters or more, the old token can still retry that one request.
    """
    return commands.ReplaceToken(call.id, **call.body)


@routes.command(
    "/v1/players/<id>/name",
    replies.PlayerName,
    player_reply,
    body=requests.Renaming,
    examples={"rename": {"name": "Adele"}},
)
def rename_player(call: Call) -> commands.Rename:
    """Rename a player.

    The new name appears in every list and replay, including those of past matches.

    A player or their club can change the name once per UTC day. A second change fails with 409
    `limit_reached`. An operator can change it at any time.
    """
    return commands.Rename(call.id, nickname(call.body["name"]), call.body.get("forget", False))


@routes.command(
    "/v1/players/<id>/suspension",
    replies.Suspended,
    player_reply,
    body=requests.Suspension,
    examples={
        "suspend": {"suspended": True, "memo": "Abuse"},
        "lift": {"suspended": False, "memo": "Served"},
    },
)
def suspend_player(call: Call) -> commands.SetSuspension:
    """Suspend a player, or lift a suspension.

    A suspended player leaves all their unfinished matches. They are out of their unfinished
    tournaments, and get those fees back. A tournament that they host is cancelled, unless it has
    started. Lifting the suspension undoes none of this. Lifting one that is not there fails with
    409 `not_suspended`.

    Their commands fail with 403 `suspended` until the suspension is lifted. They can still open
    disputes, add notes, block players, decline invitations and withdraw from a tournament.

    A suspension does not take the player off the scoreboard. Use `POST /v1/players/{id}/ranking`
    for that.
    """
    return commands.SetSuspension(call.id, **call.body)


@routes.command(
    "/v1/players/<id>/ranking",
    replies.Ranked,
    player_reply,
    body=requests.Ranking,
    examples={
        "unrank": {"ranked": False, "memo": "Traded wins"},
        "rank again": {"ranked": True, "memo": "Cleared"},
    },
)
def rank_player(call: Call) -> commands.SetRanking:
    """Take a player off the scoreboard, or put them back.

    An unranked player appears on no scoreboard, and the players below them move up. The player's
    totals are kept. Putting back a player who was not taken off fails with 409 `already_ranked`.
    """
    return commands.SetRanking(call.id, **call.body)


def _with_event(services: Services, command: commands.Redact) -> commands.Redact:
    with services.projections.view(TREE) as view:
        return replace(command, event=events.stream_and_version_at(view, command.position))


def _redaction_reply(call: Call, result: Result) -> Json:
    return {"position": call.body["position"], "time": result.events[0].time}


@routes.command(
    "/v1/redactions",
    account_replies.Redaction,
    _redaction_reply,
    body=requests.Redacting,
    examples={"with a transfer's position": {"position": SOME_POSITION, "memo": "Abuse"}},
    statuses=[201],
    look_up=_with_event,
)
def redact_text(call: Call) -> commands.Redact:
    """Erase the text that a person typed in one event.

    The text is a memo, a title, a reason, a note or the label of a device. From now on, every
    response has an empty string in its place. The event itself and every proof stay as they are.

    Find the `position` in the ledger or with `GET /v1/audit/events`. An event with no such text
    gets 422, and a text that is already erased gets 409 `already_redacted`. To erase a name, rename
    the player with `forget`.
    """
    return commands.Redact(**call.body)
