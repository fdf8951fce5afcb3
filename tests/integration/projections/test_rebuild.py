import pytest
from freezegun import freeze_time

from ceelo_es.store.location import Location
from projections.engine import batch
from projections.registry import PROJECTIONS
from tests.support import scenes, tampering
from tests.support.tools import ceelo


def contents(api):
    found = {}
    for projection in PROJECTIONS:
        with api.services.projections.view(projection) as view:
            found |= {t.name: list(view.db.pages(t.name, t.key)) for t in projection.tables}
    return found


@pytest.mark.quick
def test_rebuilt_projections_equal_the_live_ones(api, monkeypatch):
    send = api.send
    monkeypatch.setattr(api, "send", lambda *it: (api.services.projections.keep_up(), send(*it))[1])
    scenes.everything(api)
    live = contents(api)
    assert [name for name, rows in live.items() if not rows] in ([], ["balance_marks"])
    for size in (4000, 3):
        monkeypatch.setattr(batch, "_BATCH_EVENTS", size)
        assert ceelo("rebuild", at=api.location).status == 0
        assert contents(api) == live


def test_during_a_rebuild_commands_go_on_and_readers_get_503(api, monkeypatch):
    monkeypatch.setattr(batch, "_BATCH_EVENTS", 10)
    users = ada, ben = api.players(2)
    api.play(users)
    seen = []

    def meanwhile(done, total):
        api.pay(ada, ben, 1).ok()
        seen.append(api.get("/v1/scoreboard").status)

    api.services.projections.rebuild(meanwhile)
    assert (set(seen[:-1]), seen[-1]) == ({503}, 200)
    assert len(api.all("/v1/audit/ledger?kind=transfer", api.auditor)) == len(seen)


def test_a_server_finishes_a_rebuild_that_was_killed(api):
    with freeze_time("2030-01-01") as clock:
        api.play(api.players(2))
        api.services.projections.reset(PROJECTIONS)
        api.services.projections.keep_up()
        assert api.get("/v1/scoreboard").refusal == (503, "rebuilding")
        clock.tick(11)
        api.services.projections.keep_up()
        assert len(api.all("/v1/scoreboard")) == 2


def test_projections_of_another_shape_are_rebuilt_at_start_up(api, open_api):
    api.play(api.players(2))
    board = api.all("/v1/scoreboard")
    api.services.projections.db.run("UPDATE followers SET shape = 0 WHERE name = 'scoreboard'")
    api.services.projections.db.run("DELETE FROM totals")
    assert open_api(api.location).all("/v1/scoreboard") == board


def test_health_fails_while_no_projection_can_be_written_but_not_in_a_rebuild(api):
    api.register()
    api.services.projections.db.run("DROP TABLE followers")
    assert api.get("/healthz").refusal == (503, "store_unavailable")
    api.services.projections.reset(PROJECTIONS)
    assert api.get("/healthz").status == 200


@pytest.mark.parametrize("left", [None, b"\xaa" * 8192], ids=["deleted", "overwritten"])
def test_the_projections_file_is_made_again_while_serving(lite, left):
    lite.play(lite.players(2))
    board = lite.all("/v1/scoreboard")
    lite.services.projections.close()
    lite.location.views_file.unlink()
    if left:
        lite.location.views_file.write_bytes(left)
        assert "Run `ceelo rebuild`" in ceelo("audit", at=lite.location).out
    assert lite.get("/v1/scoreboard").status == 503
    lite.services.projections.keep_up()
    assert lite.all("/v1/scoreboard") == board


def test_an_event_that_cannot_be_read_keeps_no_server_from_starting(api, open_api):
    api.register()
    ada, ben = api.players(2)
    tampering.overwrite(api.store, tampering.log_of(api.store)[0] | {"data": {}})
    restarted = open_api(api.location)
    assert restarted.get("/v1/scoreboard").refusal == (503, "log_damaged")
    assert restarted.pay(ada, ben, 1).status == 201


def test_reads_and_writes_both_move_to_a_file_that_was_made_again(open_api, tmp_path):
    api = open_api(Location(tmp_path / "data"))
    users, db = api.players(2), api.services.projections.db
    api.play(users)
    assert len(api.all("/v1/matches")) == 1
    with db.connection():  # busy, so that the next read opens another
        for file in api.location.data.glob("views.sqlite*"):
            file.unlink()
        assert ceelo("rebuild", at=api.location).status == 0
        with db.connection():
            db.value("SELECT 1")
    api.play(users)
    with db.connection():
        assert len(api.all("/v1/matches")) == 2
