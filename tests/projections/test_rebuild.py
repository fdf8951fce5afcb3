from freezegun import freeze_time

from projections import follower
from tests.support import scenes
from tests.support.tools import ceelo


def contents(api):
    with api.site.follower.view() as view:
        return {t.name: list(view.db.pages(t.name, t.key)) for t in follower.TABLES}


def test_rebuilt_projections_equal_the_live_ones(api, monkeypatch):
    send = api.send
    monkeypatch.setattr(api, "send", lambda *it: (api.site.follower.keep_up(), send(*it))[1])
    scenes.everything(api)
    live = contents(api)
    assert [name for name, rows in live.items() if not rows] in ([], ["balance_marks"])
    for batch in (4000, 3):
        monkeypatch.setattr(follower, "_BATCH_EVENTS", batch)
        assert ceelo("rebuild", at=api.location).status == 0
        assert contents(api) == live


def test_during_a_rebuild_commands_go_on_and_readers_get_503(api, monkeypatch):
    monkeypatch.setattr(follower, "_BATCH_EVENTS", 10)
    users = ada, ben = api.players(2)
    api.play(users)
    seen = []

    def meanwhile(done, total):
        api.pay(ada, ben, 1).ok()
        seen.append(api.get("/v1/scoreboard").status)

    api.site.follower.rebuild(meanwhile)
    assert (set(seen[:-1]), seen[-1]) == ({503}, 200)
    assert len(api.all("/v1/audit/ledger?kind=transfer", api.auditor)) == len(seen)


def test_a_server_finishes_a_rebuild_that_was_killed(api):
    with freeze_time("2030-01-01") as clock:
        api.play(api.players(2))
        api.site.follower.reset()
        api.site.follower.keep_up()
        assert api.get("/v1/scoreboard").refusal == (503, "rebuilding")
        clock.tick(11)
        api.site.follower.keep_up()
        assert len(api.all("/v1/scoreboard")) == 2


def test_projections_of_another_shape_are_rebuilt_at_start_up(api, open_api):
    api.play(api.players(2))
    board = api.all("/v1/scoreboard")
    api.site.follower.db.run("UPDATE progress SET shape = 0")
    api.site.follower.db.run("DELETE FROM totals")
    assert open_api(api.location).all("/v1/scoreboard") == board


def test_health_fails_while_projections_cannot_be_written_but_not_in_a_rebuild(api):
    api.register()
    api.site.follower.db.run("DROP TABLE ledger")
    assert api.get("/healthz").refusal == (503, "store_unavailable")
    api.site.follower.reset()
    assert api.get("/healthz").status == 200
