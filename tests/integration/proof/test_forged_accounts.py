"""A server that breaks the rules on sessions, deletion or redaction, and signs the log."""

import pytest

from ceelo_es.application import commands as c
from ceelo_es.application.callers import Caller, as_player
from ceelo_es.application.unit_of_work import UnitOfWork
from ceelo_es.domain.events import EventMetadata
from ceelo_es.domain.players.events import PlayerErased
from ceelo_es.domain.players.player import Player
from tests.support.tools import ceelo

MADE_UP_OPERATOR = Caller("", "operator", "staff:Nobody")


def starts_a_session_for_another(api, ada, ben, _):
    api.services.bus.handle(Caller(ada.id, "player", ben.id), c.StartSession())


def deletes_as_nobody(api, ada, *_):
    api.services.bus.handle(MADE_UP_OPERATOR, c.DeleteAccount(ada.id))


def redacts_as_nobody(api, ada, ben, _):
    api.post("/v1/transfers", ada, {"to": ben.id, "amount": 1, "memo": "Evidence"}).ok()
    api.services.bus.handle(MADE_UP_OPERATOR, c.Redact(0, "m", (ada.id, 3)))


def keeps_the_wallet(api, ada, _, patch):
    patch.setattr(UnitOfWork, "empty_deleted_wallet", lambda *_: None)
    api.delete(ada).ok()


def empties_a_living_players_wallet(api, ada, ben, patch):
    real = UnitOfWork.empty_deleted_wallet
    patch.setattr(UnitOfWork, "empty_deleted_wallet", lambda work, _: real(work, ben.id))
    api.delete(ada).ok()


def revives_a_deleted_player(api, ada, _, patch):
    api.delete(ada).ok()
    patch.setattr(Player, "check_not_deleted", lambda _: None)
    api.post(f"/v1/players/{ada.id}/token", api.operator).ok()


def plays_as_a_deleted_player(api, ada, *_):
    api.delete(ada).ok()
    api.services.bus.handle(as_player(ada.id), c.CreateMatch("ny", {"stake": 0}))


def erases_a_living_player(api, ada, *_):
    with api.services.bus.writer.transaction(5, defer_long_reads=False) as transaction:
        metadata = EventMetadata("erasure", transaction.now(), "system")
        event = metadata.new_event(ada.id, transaction.find(ada.id).version + 1, PlayerErased())
        transaction.add([event], {})


@pytest.mark.parametrize(
    ("cheat", "fault"),
    [
        (starts_a_session_for_another, "was not made by the player"),
        (deletes_as_nobody, "neither the player nor an operator"),
        (redacts_as_nobody, "was not made by an operator"),
        (keeps_the_wallet, "leaves cash in a deleted wallet"),
        (empties_a_living_players_wallet, "moves cash without authorization"),
        (revives_a_deleted_player, "changes an account that has been deleted"),
        (plays_as_a_deleted_player, "by a player who has been deleted"),
        (erases_a_living_player, "erases a player who has not been deleted"),
    ],
    ids=lambda it: getattr(it, "__name__", ""),
)
def test_verify_names_the_fault(lite, tmp_path, cheat, fault):
    with pytest.MonkeyPatch.context() as patch:
        cheat(lite, *lite.players(2), patch)
    (tmp_path / "log").write_bytes(lite.get("/v1/audit/log", lite.auditor).body)
    ran = ceelo("verify", tmp_path / "log", "--key", lite.get("/v1/log/key").text)
    assert (ran.status, fault in ran.out) == (1, True), ran
