"""Turns one player's events and refused moves into the entries of their timeline."""

from collections.abc import Sequence
from typing import Any

from ceelo_es.application.reader import Reader
from ceelo_es.domain.acting import Acting, acting_of
from ceelo_es.domain.catalog import fold
from ceelo_es.domain.disputes import narration as dispute_narration
from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.ledger.wallet_events import CashDebited, CashMoved
from ceelo_es.domain.players import narration as player_narration
from ceelo_es.domain.players.player import Player
from ceelo_es.domain.players.quoting import all_quoted, quoted
from ceelo_es.domain.times import from_micros, to_micros
from ceelo_es.store.refused_moves import RefusedMove
from projections.engine.origins import Origins
from projections.engine.view import View
from projections.reports.names import with_names
from projections.reports.timeline import senders
from projections.reports.timeline.entry import (
    DISPUTE,
    KIND_BY_TYPE,
    MOVE_REFUSED,
    REFUSAL,
    Entry,
    Key,
)
from projections.reports.timeline.selection import Positioned, session_start


class AccountEntries:
    """Makes entries within one view. It keeps the player's state from one event to the next."""

    def __init__(self, view: View, player: str) -> None:
        self._view, self._player = view, player
        self._reader, self._origins = Reader(view.store), Origins(view.store)
        self._name = self._reader.names([player])[player]
        self._state: Player | None = None
        self._sessions: dict[str, str] = {}  # The description of each session, by its id.

    def of_events(self, found: Sequence[Positioned]) -> list[Entry]:
        """The events must be in the order of the log."""
        events = [event for _, event in found]
        own = (event for event in events if event.stream == self._player)
        named = {id for event in own for id in player_narration.named_in(event)}
        names = all_quoted(self._reader.names({self._player, *named}))
        actors = with_names(self._reader, [{"actor": event.actor} for event in events], "actor")
        shown = self._reader.events_for_view(events)
        return [
            Entry(
                key=(to_micros(event.time), position),
                position=position,
                time=event.time,
                player=self._player,
                name=self._name,
                kind=KIND_BY_TYPE[type(event.data)],
                type=event.type,
                memo=text.value if (text := for_view.text()) else None,
                **actor,
                **self._sender(acting_of(event), senders.describe_actor(event)),
                **self._details(event, names),
            )
            for (position, event), for_view, actor in zip(found, shown, actors, strict=True)
        ]

    def of_refusal(self, key: Key, move: RefusedMove) -> Entry:
        sent = move.action.replace("_", " ") + (f" of {move.amount:,}" if move.amount else "")
        return Entry(
            key=key,
            time=from_micros(move.micros),
            player=self._player,
            name=self._name,
            kind=REFUSAL,
            type=MOVE_REFUSED,
            says=f"A move of {quoted(self._name)} ({sent}) is refused with {quoted(move.detail)}",
            actor=self._player,
            actor_name=self._name,
            reason=move.code,
            match=move.match,
            round=move.round,
            **self._sender(Acting(move.session, move.club)),
        )

    def _sender(self, acting: Acting | None, otherwise: str | None = None) -> dict[str, Any]:
        if acting and acting.club:
            by = senders.describe_club(self._origins, acting.club)
            name = self._origins.name_of_staff(acting.club)
            return {"club": acting.club, "club_name": name, "by": by}
        if acting and acting.session:
            return {"session": acting.session, "by": self._describe_session(acting.session)}
        return {"by": otherwise}

    def _describe_session(self, id: str) -> str:
        if id not in self._sessions:
            found = session_start(self._view, self._player, id)
            known = found and senders.describe_session(self._origins, found[1])
            self._sessions[id] = known or f"the session {quoted(id)}"
        return self._sessions[id]

    def _details(self, event: AnyEvent, names: dict[str, str]) -> dict[str, Any]:
        if KIND_BY_TYPE[type(event.data)] == DISPUTE:
            says = dispute_narration.narrate(event, names[self._player])
            return {"says": says, "dispute": event.stream}
        says = player_narration.narrate(event, names)
        if isinstance(event.data, CashMoved):
            return self._cash_details(event, says)
        return {"says": says}

    def _cash_details(self, event: AnyEvent, says: str) -> dict[str, Any]:
        data, before = event.data, self._state
        if before is None or before.version != event.version - 1:
            before = self._view.store.load(Player, self._player, event.version - 1)
        after = self._state = fold(before, [event])
        net = None
        if data.kind == accounts.CASH_OUT:
            net = data.amount - dict(before.buy_ins).get(data.match, 0)
            says += f" That is a {'gain' if net > 0 else 'loss'} of {abs(net):,}." if net else ""
        return {
            "says": says,
            "amount": -data.amount if type(data) is CashDebited else data.amount,
            "balance": after.balance,
            "reason": data.kind,
            "movement": data.movement,
            "net": net,
            "match": data.match,
            "tournament": accounts.tournament_of(data.counterparty),
        }
