"""Describes a read by staff for the access log. The dispatcher does this for every route."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from urllib.parse import urlencode

from api.bootstrap import Services
from api.http.routing import Call, Route
from api.schemas import fields
from ceelo_es import limits
from ceelo_es.domain.disputes.dispute import Dispute
from ceelo_es.domain.events import BOT, CLOCK, STAFF_PREFIX, SYSTEM
from ceelo_es.domain.ids import is_bot
from ceelo_es.errors import Damaged, TooNew, Unavailable
from ceelo_es.store.staff_reads import Read
from ceelo_es.store.store import Store
from projections import ledger

_NOT_KEPT = "[not kept]"

# Only these fields cannot hold a secret, or a name that must be erasable.
_SAFE_FIELDS = (fields.Id, fields.Choice, fields.Integer, fields.Boolean, fields.Timestamp)
# A token is too long to pass for a member of staff's name.
_is_actor = re.compile(
    rf"{BOT}|{CLOCK}|{SYSTEM}|{STAFF_PREFIX}.{{1,{limits.NAME_CHARACTERS}}}"
).fullmatch
_ids_in = re.compile(fields.UUID).findall


def describe(route: Route, call: Call, query: Sequence[tuple[str, str]]) -> Read:
    """`query` has the parameters as they were sent. They must have passed the route's schema."""
    store, caller = call.services.store, call.caller
    filters = _filters_to_keep(route, query)
    ids = _ids_in(" ".join([call.id, *filters.values()]).lower())
    players = {*_players_of(call.services, ids), *_players_found(store, call)}
    return Read(
        staff=caller.id,
        staff_name=caller.actor.removeprefix(STAFF_PREFIX),
        role=caller.role,
        via="http" if call.scope is call.request.scope else "socket",
        route=route.path.replace("<id>", "{id}"),
        path=route.path.replace("<id>", call.id),
        filters=urlencode(filters, safe=":"),
        players=" ".join(sorted(players)),
    )


def _filters_to_keep(route: Route, query: Sequence[tuple[str, str]]) -> dict[str, str]:
    """Leaves the position out, so that the pages of one list count as repeats of one read."""
    field_by_name = {it.data_key or name: it for name, it in route.query_schema.fields.items()}

    def is_safe(name: str, value: str) -> bool:
        is_id_or_actor = fields.is_id(value) or (name == "actor" and _is_actor(value))
        return isinstance(field_by_name.get(name), _SAFE_FIELDS) or bool(is_id_or_actor)

    return {
        name: value if is_safe(name, value) else _NOT_KEPT
        for name, value in sorted(query)
        if name not in ("cursor", "after")
    }


def _players_of(services: Services, ids: Iterable[str]) -> list[str]:
    """Returns the players who have these ids, or who are in these matches, disputes and so on."""
    players: list[str] = []
    for id in ids:
        with suppress(Damaged, TooNew, Unavailable):  # Staff may be reading about that very damage.
            found = services.store.find(id)
            players += found.people() if found else []
            if isinstance(found, Dispute):
                players += _others_in_evidence(services, found)
    return [player for player in players if not is_bot(player)]


def _others_in_evidence(services: Services, dispute: Dispute) -> list[str]:
    if transfer := dispute.transfer:
        with services.projections.view(ledger.LEDGER) as view:
            return ledger.parties_of(view, [transfer]).get(transfer, [])
    return _players_of(services, [dispute.match] if dispute.match else [])


def _players_found(store: Store, call: Call) -> list[str]:
    """Returns the players whom a search by name finds. Their ids stand for the typed text."""
    name, part = call.query.get("name"), call.query.get("q")
    if name is None and part is None:
        return []
    return [id for _, id, _ in store.names.find(None, limits.ACCESS_FOUND_PLAYERS, name, part)]
