"""The routes that export and delete a player's account."""

from collections.abc import Iterable, Iterator
from itertools import chain

import msgspec
from flask import Response
from marshmallow import Schema
from msgspec.structs import asdict, replace

from api.bootstrap import Services
from api.http import exports
from api.http.routing import Call, Routes
from api.live.feeds import PAGE_ITEMS, Feeds
from api.routes.disputes import serialize_dispute
from api.routes.players import settlement_rows, wallet_rows
from api.routes.sessions import session_rows
from api.schemas import account_replies, audit_replies, dispute_replies, timeline_replies
from api.schemas.serializers import Json
from ceelo_es.application import commands
from ceelo_es.application.callers import SIGNED_IN, require_owner
from ceelo_es.application.result import Result
from ceelo_es.domain.admin.staff import CLUB
from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.players.player import Player, erasure_deadline_micros
from ceelo_es.domain.times import from_micros
from projections import disputes, ledger, scoreboard, settlements
from projections.erasures import disputed_among
from projections.reports.export import Export
from projections.reports.timeline import pages as timeline

routes = Routes(
    "accounts",
    "With these routes a player, their club or staff get a copy of the player's data, or delete "
    "the account.",
    pool="replay",
)
_HEADING = account_replies.PlayerExport()

_encode = msgspec.json.Encoder().encode


@routes.read("/v1/players/<id>/export", account_replies.PlayerExport, (*SIGNED_IN, CLUB))
def export_player(call: Call) -> Response:
    """Export all that is held about a player.

    The response is one JSON file. Only that player, their club and staff can get it. It leaves out
    other players' disputes, since the players whom a dispute accuses are not told of it.

    The file is streamed, and compressed with gzip if the request accepts that. If the server fails
    or stops during the download, the last line begins with `EXPORT CUT SHORT`, and the file is not
    valid JSON.
    """
    player = call.services.reader.load(Player, call.id)
    require_owner(call.caller, player)
    heading = _encode(_HEADING.dump(_heading(call, player)))
    lists = _lists(call.services, player.id)

    def chunks() -> Iterator[bytes]:
        yield heading.removesuffix(b"}")
        for name, pages in lists.items():
            yield b',\n"%s":[' % name.encode()
            for number, rows in enumerate(filter(None, pages)):
                yield b"," * (number > 0) + b",".join(b"\n" + _encode(row) for row in rows)
            yield b"]"
        yield b"}\n"

    filename = f"ceelo-player-{player.id}.json"
    return exports.download(call.request, chunks(), "application/json", filename)


def _heading(call: Call, player: Player) -> Json:
    services, id = call.services, player.id
    with services.projections.view(scoreboard.SCOREBOARD) as view:
        record = scoreboard.figures_of(view, id, with_private=True)
        record["rank"] = scoreboard.rank_of(view, id, with_private=False)
    return asdict(player) | {
        "name": services.reader.names([id])[id],
        "former_names": services.store.names.former([id], limit=None).get(id, []),
        "exported": from_micros(services.store.time.now_micros()),
        "record": record,
        "sessions": session_rows(call, player),
    }


def _lists(services: Services, player: str) -> dict[str, Iterable[list[object]]]:
    """Returns the pages of each list that grows with the log. They are read as they are sent."""
    reader, runner, wallet = services.reader, services.projections, accounts.wallet(player)
    claims = Export(runner, disputes.DISPUTES).pages(disputes.ids, {"player": player})
    movements = Export(runner, ledger.LEDGER).pages(ledger.page, {"account": wallet})
    settled = Export(runner, settlements.SETTLEMENTS).pages(settlements.page, {"player": player})
    entries = Export(runner, disputes.DISPUTES).pages(timeline.page, {"player": player})
    loaded = (disputes.load_case(reader, id, is_staff=False) for id in chain.from_iterable(claims))
    return {
        "disputes": _dumped(
            dispute_replies.Dispute(),
            ([serialize_dispute(it, reader.names(it.dispute.people()))] for it in loaded),
        ),
        "ledger": _dumped(
            audit_replies.WalletRow(), (wallet_rows(reader, wallet, rows) for rows in movements)
        ),
        "settlements": _dumped(
            audit_replies.Settlement(), (settlement_rows(reader, rows) for rows in settled)
        ),
        "timeline": _dumped(timeline_replies.Entry(), entries),
        "events": _feed_pages(Feeds(services), player),
    }


def _dumped(schema: Schema, pages: Iterable[list[Json]]) -> Iterator[list[object]]:
    return (schema.dump(rows, many=True) for rows in pages)


def _feed_pages(feeds: Feeds, player: str) -> Iterator[list[object]]:
    after, has_more = -1, True
    while has_more:
        _, items, has_more = feeds.read(player, PAGE_ITEMS, after)
        yield [item.json for item in items]
        after = items[-1].cursor if items else after


def _with_disputes(services: Services, command: commands.DeleteAccount) -> commands.DeleteAccount:
    is_disputed = bool(disputed_among(services.projections, [command.player]))
    return replace(command, is_disputed=is_disputed)


def _deletion_reply(_: Call, result: Result) -> Json:
    player, time = result.first(Player), result.events[0].time
    erase_by = time if player.is_erased else from_micros(erasure_deadline_micros(time))
    return {"id": player.id, "deleted": time, "erased": player.is_erased, "erase_by": erase_by}


@routes.command(
    "/v1/players/<id>/deletion",
    account_replies.Deletion,
    _deletion_reply,
    takes_ended_token=True,
    look_up=_with_disputes,
)
def delete_player(call: Call) -> commands.DeleteAccount:
    """Delete a player's account.

    That player, their club or an operator can do this. It cannot be undone. The player's sessions
    end, and their identities are unlinked. They leave their matches, and the tournaments that have
    not started. The house reclaims their wallet, and any cash that reaches it later.

    Their names and all the text that they wrote are erased, and others see them as `a deleted
    player`. If another player has an open dispute that concerns them, the erasure waits for the
    ruling, for at most {limits.ERASURE_DELAY_DAYS} days.

    Afterwards, paying or inviting them fails with 409 `account_deleted`. To retry after a lost
    response, a player needs an `Idempotency-Key` of 32 characters or more. See
    docs/reference/accounts.md.
    """
    return commands.DeleteAccount(call.id)
