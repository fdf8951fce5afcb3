"""Players and their cash."""

from functools import partial
from typing import Any

from api import showing
from api.paging import Pager, Ranked, page_of
from api.routing import PLAYERS, SECRET_KEY_CHARACTERS, SIGNED_IN, Call, Routes
from api.schemas import queries, replies, requests
from api.showing import Json
from ceelo_es.cash import accounts, movements
from ceelo_es.cash.nicknames import folded_nickname, nickname
from ceelo_es.cash.player import Player
from ceelo_es.errors import Forbidden, Unauthorized
from ceelo_es.service import players
from ceelo_es.service.callers import NOBODY
from ceelo_es.service.change import Change, Done
from projections import ledger, scoreboard, side_bets

routes = Routes("players", "Players, their wallets and the scoreboard.")


@routes.command(
    "/v1/players",
    replies.Registered,
    body=requests.Registration,
    statuses=[201],
    checks_token=False,
)
def register(call: Call) -> Json:
    """Register a player.

    The token is shown once. To be able to get it again after a lost reply, send a random
    Idempotency-Key of 32 characters or more.
    """
    site = call.site
    site.rate_limits.request(call.address)
    name = nickname(call.body["name"])

    def command(change: Change) -> None:
        players.register(change, name, site.settings.starting_cash)
        site.rate_limits.registration(call.address)  # last, so that a refusal is not counted

    done = site.service.run(NOBODY, command, call.once(name.folded, SECRET_KEY_CHARACTERS))
    player = done.first(Player)
    return {**_wallet(call, player), "token": token_from(call, done)}


@routes.read("/v1/me", replies.Wallet, who=PLAYERS)
def get_me(call: Call) -> Json:
    """Your id, name and wallet."""
    return _wallet(call, call.site.service.load(Player, call.caller.id))


@routes.command("/v1/me/top-up", replies.TopUp, who=PLAYERS, statuses=[201])
def top_up(call: Call) -> Json:
    """Take the daily top-up, if you hold less than it gives."""
    done = call.run(partial(players.top_up, id=call.caller.id, level=call.site.settings.top_up))
    return {**payment(done), "balance": done.first(Player).balance}


@routes.command(
    "/v1/transfers", replies.Payment, who=PLAYERS, body=requests.Transfer, statuses=[201]
)
def transfer(call: Call) -> Json:
    """Pay another player."""
    terms = (call.caller.id, call.body["to"], call.body["amount"], call.body.get("memo"))
    return payment(call.run(lambda change: players.transfer(change, *terms)))


@routes.read("/v1/players", replies.page(replies.PlayerName), query=queries.Players)
def list_players(call: Call) -> Json:
    """List players, or find one by name."""
    name, part = call.query.get("name"), call.query.get("q")
    if part is not None and not call.caller.is_staff:
        refusal = Forbidden if call.caller.role else Unauthorized
        code = "wrong_role" if call.caller.role else "token_required"
        raise refusal(code, "Only staff can search by `q`. Use `name`.")
    pager = Pager(call)
    folded = None if name is None else folded_nickname(name)
    rows = call.site.store.names.find(pager.paging.after or 0, pager.paging.limit, folded, part)
    return pager.reply([(joined, {"id": id, "name": shown}) for joined, id, shown in rows])


@routes.read("/v1/players/<id>", replies.Profile)
def get_player(call: Call) -> Json:
    """A player's name and figures."""
    player = call.site.service.load(Player, call.id)
    with call.site.follower.view() as view:
        shown = {**named(call, player), **scoreboard.figures_of(view, player.id)}
    if call.caller.is_staff or call.caller.id == player.id:
        shown |= {"suspended": player.suspended, "balance": player.balance}
    return shown


@routes.read(
    "/v1/players/<id>/ledger", replies.page(replies.WalletRow), who=SIGNED_IN, query=queries.History
)
def get_wallet_ledger(call: Call) -> Json:
    """The movements of a wallet, for its owner and for staff."""
    account = accounts.wallet(_own_or_staff(call))

    def show(rows: list[Json]) -> list[Json]:
        for row in rows:  # the other side's balance is not his to see
            after = {row[side]: row.pop(f"{side}_balance") for side in ("from", "to")}
            row["balance"] = after[account]
        return showing.with_names(call.site.service, rows, "from", "to", "actor")

    return page_of(call, ledger.page, show, filters={"account": account})


@routes.read(
    "/v1/players/<id>/side-bets",
    replies.page(replies.SideBet),
    who=SIGNED_IN,
    query=queries.SideBets,
)
def list_side_bets(call: Call) -> Json:
    """What became of a player's side bets, for himself and for staff."""
    return page_of(call, side_bets.page, filters={"player": _own_or_staff(call)})


@routes.read("/v1/scoreboard", replies.page(replies.Standing), query=queries.Scoreboard)
def get_scoreboard(call: Call) -> Json:
    """The best players, over the matches without bots that finished in a period."""

    def show(rows: list[Any]) -> list[Any]:
        return showing.with_names(call.site.service, rows, "player")

    return page_of(call, scoreboard.page, show, key=Ranked)


def named(call: Call, player: Player) -> Json:
    return {"id": player.id, "name": call.site.service.names([player.id])[player.id]}


def token_from(call: Call, done: Done) -> str:
    return call.site.service.keys.token_for(done.events[0].stream, done.events[0].command)


def payment(done: Done) -> Json:
    move = movements.of_wallet(done.events[0])
    return {
        "id": move.id,
        "from": accounts.owner_of(move.source),
        "to": accounts.owner_of(move.target),
        "amount": move.amount,
        "memo": move.memo,
        "time": done.events[0].time,
    }


def _wallet(call: Call, player: Player) -> Json:
    return {**named(call, player), "balance": player.balance}


def _own_or_staff(call: Call) -> str:
    if not call.caller.is_staff and call.caller.id != call.id:
        raise Forbidden("not_yours", "Only that player and staff can see this.")
    return call.site.service.load(Player, call.id).id
