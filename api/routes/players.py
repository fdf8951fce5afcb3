"""The routes for players, their wallets and the scoreboard."""

from functools import partial
from typing import Any

from msgspec.structs import asdict

from api.http.pagination import RANK_KEY, SLOT_KEY, Pager, page_of
from api.http.routing import Call, Routes
from api.schemas import audit_replies, queries, replies, requests
from api.schemas.builders import page
from api.schemas.requests import SOME_PLAYER
from api.schemas.serializers import Json
from ceelo_es.application import commands
from ceelo_es.application.callers import PLAYERS, SIGNED_IN, STAFF, Caller
from ceelo_es.application.reader import Reader
from ceelo_es.application.result import Result
from ceelo_es.domain.admin.staff import CLUB
from ceelo_es.domain.ledger import accounts, movements
from ceelo_es.domain.players.nicknames import nickname
from ceelo_es.domain.players.player import Player
from ceelo_es.errors import Forbidden, Unauthorized
from projections import dice, ledger, scoreboard, settlements, side_bets
from projections.accounts import ACCOUNTS, members
from projections.queries import slice_of
from projections.reports import sanctions
from projections.reports.names import with_names

routes = Routes(
    "players",
    "These routes register players, move cash between their wallets, and show their history and "
    "the scoreboard.",
)


def player_reply(_: Call, result: Result) -> Json:
    player = result.first(Player)
    return {"player": player, "name": result.names[player.id]}


def token_reply(call: Call, result: Result) -> Json:
    return {**player_reply(call, result), "token": result.token}


def payment_reply(call: Call, result: Result) -> Json:
    event = result.events[0]
    return {**player_reply(call, result), "event": event, "movement": movements.of_wallet(event)}


@routes.command(
    "/v1/players",
    replies.Registered,
    token_reply,
    body=requests.Registration,
    examples={"with a name that is free": {"name": "Ada"}},
    statuses=[201],
    checks_token=False,
    checks_club_token=True,
)
def register(call: Call) -> commands.Register:
    """Register a player.

    The response has the new player's token. The token is shown only once, so store it. The player's
    wallet receives the server's starting cash.

    With a club's token, this route registers a permanent member of that club, and needs no join
    code. The response still has the member's own token, with which they can use the web pages.

    To be able to retry after a lost response, send a random `Idempotency-Key` of 32 characters or
    more. A retry with such a key returns the token again. A retry with a shorter key fails with 409
    `name_taken`.

    A server with `--registration oidc` accepts this route only from clubs. Anyone else gets 403
    `registration_closed`, and must use `POST /v1/sessions`.

    One IP address, or one club, may register {limits.REGISTRATIONS_PER_HOUR} players per hour.
    """
    return commands.Register(
        nickname(call.body["name"]), call.scope.source, call.body.get("code", "")
    )


@routes.read("/v1/me", replies.Wallet, PLAYERS)
def get_me(call: Call) -> Json:
    """Get your own wallet.

    The response has your id, your name and your balance. The balance does not include the cash that
    you have in matches.
    """
    return _player_and_name(call, call.caller.id)


@routes.command("/v1/me/top-up", replies.TopUp, payment_reply, statuses=[201])
def top_up(_: Call) -> commands.TopUp:
    """Take the daily top-up.

    The house raises your cash to the server's top-up level, which the operator sets with
    `ceelo serve --top-up`. Your cash is the sum of your wallet, your buy-ins in unfinished matches,
    and your entry fees in tournaments that have not started.

    You can take one top-up per UTC day. The request fails with 409 `limit_reached` if you have had
    today's top-up, or if your cash is not below the level.
    """
    return commands.TopUp()


@routes.command(
    "/v1/transfers",
    replies.Payment,
    payment_reply,
    body=requests.Transfer,
    examples={"with another player's id": {"to": SOME_PLAYER, "amount": 10, "memo": "Lunch"}},
    statuses=[201],
)
def transfer(call: Call) -> commands.Transfer:
    """Pay another player.

    The cash moves from your wallet to theirs. The `id` in the response is the id of the transfer's
    row in the ledger. If your wallet holds too little, the request fails with 409
    `insufficient_funds`. If the other player has blocked you, it fails with 403 `blocked`. If
    their account is deleted, it fails with 409 `account_deleted`.
    """
    return commands.Transfer(**call.body)


def _block_reply(_: Call, result: Result) -> Json:
    return asdict(result.events[0].data)


@routes.command(
    "/v1/me/blocks",
    replies.Block,
    _block_reply,
    body=requests.Blocking,
    examples={"with another player's id": {"player": SOME_PLAYER, "blocked": True}},
)
def set_block(call: Call) -> commands.SetBlock:
    """Block or unblock a player.

    A player whom you block cannot pay you, name you as a guest, or join a match or a tournament
    that you host. Nor can they place a side bet on such a match. They get 403 `blocked`. Quick
    match never pairs the two of you.

    Blocking also declines their pending invitations to you. It removes nobody from a seat that they
    already have. You can block {limits.BLOCKED_PLAYERS} players.
    """
    return commands.SetBlock(**call.body)


@routes.read("/v1/me/blocks", page(replies.BlockedPlayer), PLAYERS, query=queries.Paged)
def list_blocks(call: Call) -> Json:
    """List the players whom you block.

    The oldest block comes first.
    """
    pager, reader = Pager(call), call.services.reader
    blocks = [{"player": id, "blocked": True} for id in reader.load(Player, call.caller.id).blocks]
    return pager.reply(
        slice_of(blocks, pager.paging), lambda rows: with_names(reader, rows, "player")
    )


@routes.read("/v1/players", page(replies.PlayerName), query=queries.Players)
def list_players(call: Call) -> Json:
    """List or find players.

    Anyone can find a player by their whole name, with `name`. Staff can also search for part of a
    name, with `q`. Only staff get each player's `former_names`.

    A club lists its own members with `club`. Staff can do that for any club.
    """
    if "club" in call.query:
        return _list_members(call, call.query["club"])
    name, part = call.query.get("name"), call.query.get("q")
    if part is not None and not call.caller.is_staff:
        detail = "Only staff can search by `q`. Use `name`."
        if call.caller.role:
            raise Forbidden("wrong_role", detail)
        raise Unauthorized("token_required", detail)
    pager = Pager(call)
    rows = call.services.store.names.find(pager.paging.after, pager.paging.limit, name, part)
    former = _former_names(call, [id for _, id, _ in rows])
    return pager.reply(
        [(joined, {"player": {"id": id}, "name": it, **former[id]}) for joined, id, it in rows]
    )


@routes.read("/v1/players/<id>", replies.Profile)
def get_player(call: Call) -> Json:
    """Get a player's profile.

    The profile has the player's name and their all-time scoreboard totals. The player and staff
    also get `balance`, `suspended` and `ranked`, and the reason for a `suspension` or an
    `unranking` that is in force. Only staff get `former_names`.

    The totals include private matches only for the player, their club and staff. The `rank`
    includes them only for staff, because it depends on other players' matches.
    """
    caller = call.caller
    profile = _player_and_name(call, call.id) | _former_names(call, [call.id])[call.id]
    if caller.is_staff or caller.id == call.id:
        profile["own"] = profile["player"]  # The schema reads the private fields from here.
        profile |= sanctions.in_force(
            call.services.projections, call.services.reader, profile["own"]
        )
    with_private = "own" in profile or _has_token_of_club(caller, profile["player"].club)
    with call.services.projections.view(scoreboard.SCOREBOARD) as view:
        rank = scoreboard.rank_of(view, call.id, with_private=caller.is_staff)
        return profile | scoreboard.figures_of(view, call.id, with_private) | {"rank": rank}


@routes.read(
    "/v1/players/<id>/ledger", page(audit_replies.WalletRow), SIGNED_IN, query=queries.History
)
def get_wallet_ledger(call: Call) -> Json:
    """List the movements of a player's wallet.

    Each row is one payment into or out of the wallet, with the balance after it. Only that player
    and staff can read the list.
    """
    account = accounts.wallet(_authorized_player(call))
    serialize = partial(wallet_rows, call.services.reader, account)
    return page_of(
        call, ledger.LEDGER, ledger.page, serialize, filters={"account": account}, key=SLOT_KEY
    )


@routes.read("/v1/players/<id>/side-bets", page(replies.SideBet), SIGNED_IN, query=queries.SideBets)
def list_side_bets(call: Call) -> Json:
    """List a player's side bets.

    Each row has the terms of one bet, its match and round, and its outcome so far. Only that player
    and staff can read the list.
    """
    filters = {"player": _authorized_player(call)}
    return page_of(call, side_bets.SIDE_BETS, side_bets.page, filters=filters)


@routes.read(
    "/v1/players/<id>/settlements",
    page(audit_replies.Settlement, **audit_replies.PROVENANCE),
    SIGNED_IN,
    query=queries.OwnSettlements,
    pool="replay",
)
def list_player_settlements(call: Call) -> Json:
    """List a player's settlements.

    The list has every contest, pot and side bet that was settled for the player, with the dice that
    decided it. The rows are those of `GET /v1/audit/settlements`. Only that player and staff can
    read the list.
    """
    serialize = partial(settlement_rows, call.services.reader)
    filters = {"player": _authorized_player(call)}
    return page_of(
        call, settlements.SETTLEMENTS, settlements.page, serialize, filters=filters, key=SLOT_KEY
    )


@routes.read(
    "/v1/players/<id>/dice",
    audit_replies.DiceReport,
    SIGNED_IN,
    query=queries.Period,
    pool="replay",
)
def get_player_dice(call: Call) -> Json:
    """Test whether a player's dice were fair.

    The report compares the player's throws in the period with their exact probabilities, as
    `GET /v1/audit/dice` does. Only that player and staff can read it.
    """
    filters = call.query | {"player": _authorized_player(call)}
    with call.services.projections.view(dice.DICE) as view:
        return dice.report(view, filters)


@routes.read("/v1/scoreboard", page(replies.Standing), query=queries.Scoreboard)
def get_scoreboard(call: Call) -> Json:
    """Get the scoreboard.

    The scoreboard lists the best players first. Players who are tied share a rank.

    It counts the matches that finished in the period. It leaves out matches with bots, and players
    whom an operator has unranked. Private matches count only for staff, and for a club's own token
    with `club`.

    A player whose totals change while you read the pages may be skipped or repeated.
    """

    def serialize(rows: list[Any]) -> list[Any]:
        return with_names(call.services.reader, rows, "player")

    is_own_club = _has_token_of_club(call.caller, call.query.get("club"))
    filters = {"with_private": call.caller.is_staff or is_own_club}
    return page_of(
        call, scoreboard.SCOREBOARD, scoreboard.page, serialize, filters=filters, key=RANK_KEY
    )


def wallet_rows(reader: Reader, account: str, rows: list[Json]) -> list[Json]:
    # The other side's balance is private, so the schema has only this wallet's balance.
    for row in rows:
        row["balance"] = row["from_balance" if row["from"] == account else "to_balance"]
    return with_names(reader, rows, "from", "to", "actor")


def settlement_rows(reader: Reader, rows: list[Json]) -> list[Json]:
    return with_names(reader, rows, "banker", "challenger")


def _list_members(call: Call, club: str) -> Json:
    call.caller.require((*STAFF, CLUB))
    if not (call.caller.is_staff or call.caller.id == club):
        raise Forbidden("not_yours", "Only that club and staff can list its members.")

    def serialize(ids: list[str]) -> list[Json]:
        names, former = call.services.reader.names(ids), _former_names(call, ids)
        return [{"player": {"id": id}, "name": names[id], **former[id]} for id in ids]

    return page_of(call, ACCOUNTS, members, serialize)


def _has_token_of_club(caller: Caller, club: str | None) -> bool:
    """A club that acts for one member sees only what that member may see."""
    return caller.role == CLUB and caller.id == club


def _player_and_name(call: Call, id: str) -> Json:
    reader = call.services.reader
    return {"player": reader.load(Player, id), "name": reader.names([id])[id]}


def _former_names(call: Call, players: list[str]) -> dict[str, Json]:
    """Returns each player's `former_names` field, which only staff may see."""
    if not call.caller.is_staff:
        return {id: {} for id in players}
    former = call.services.store.names.former(players)
    return {id: {"former_names": former.get(id, [])} for id in players}


def _authorized_player(call: Call) -> str:
    """Returns the id of the player in the path, if the caller is that player or is staff."""
    if not call.caller.is_staff and call.caller.id != call.id:
        raise Forbidden("not_yours", "Only that player and staff can see this.")
    return call.services.reader.load(Player, call.id).id
