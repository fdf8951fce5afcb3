import json
import stat
from base64 import b64decode
from datetime import timedelta

import pytest
from freezegun import freeze_time

from ceelo_es import limits
from ceelo_es.application.bus import Bus
from ceelo_es.application.callers import NOBODY, as_player
from ceelo_es.application.commands import Register, Transfer
from ceelo_es.application.idempotency import IdempotencyKey
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.players.nicknames import nickname
from ceelo_es.domain.players.player import Player
from ceelo_es.errors import Damaged, Refusal, TooNew, Unavailable, Unusable
from ceelo_es.proof.dice import CommittedDice
from ceelo_es.store import keys
from ceelo_es.store.location import Location
from ceelo_es.store.store import Store
from tests.support.tampering import drop_guards, log_of, overwrite

pytestmark = pytest.mark.quick  # The engines differ most here, so both are in the quick suite.


@pytest.mark.parametrize("table", ["stored_events", "checkpoints"])
def test_the_store_itself_refuses_to_change_an_event_or_a_checkpoint(api, table):
    api.register()
    api.get("/v1/log/checkpoint")
    column = "topic" if table == "stored_events" else "note"
    wipe = (
        f"TRUNCATE {table}" if api.location.url else f"REPLACE INTO {table} SELECT * FROM {table}"
    )
    for sql in (f"UPDATE {table} SET {column} = 'x'", f"DELETE FROM {table}", wipe):
        with pytest.raises(Unavailable) as refusal:
            api.store.db.run(sql)
        assert "append-only" in refusal.value.extra["cause"]


def test_commits_wait_for_the_disk(api):
    setting = "SHOW synchronous_commit" if api.location.url else "PRAGMA synchronous"
    with api.store.db.write():
        assert api.store.db.value(setting) in ("on", 2)


def test_no_name_token_or_unrevealed_seed_is_stored(everything):
    api, users, _, playing = everything
    keyed = api.post("/v1/players", body={"name": "Zebedee"}, Idempotency_Key="k" * 32).ok()
    secrets = [keyed["token"], api.operator.token, *(user.token for user in users)]
    own = api.store.own_keys()
    seed = CommittedDice(own.dice[-1]).reveal(api.store.load(Match, playing["id"]))
    dump = {
        table: repr(api.store.db.rows(f"SELECT * FROM {table}")) for table in api.store.db.tables()
    }
    for secret in [seed, own.dice[-1].hex(), *(token.partition(".")[2] for token in secrets)]:
        assert not [table for table, rows in dump.items() if secret in rows]
    assert [table for table, rows in dump.items() if "Zebedee" in rows] == ["names"]


def test_keys_are_private_files_and_a_store_refuses_others(location, tmp_path):
    Bus.open(location).store.close()
    for name in keys.FILES:
        assert stat.S_IMODE((location.data / name).stat().st_mode) == 0o600
    (location.data / "dice.key").write_text("ab" * 32)
    with pytest.raises(Unusable, match="do not belong to this store"):
        Bus.open(location)
    (location.data / "dice.key").unlink()
    with pytest.raises(Unusable, match="Cannot read the key"):
        Bus.open(location)


def test_keys_that_have_signed_never_begin_a_second_store(lite, cluster):
    lite.get("/v1/log/checkpoint")
    with pytest.raises(Unusable, match="never sign two histories"):
        Bus.open(Location(lite.location.data, cluster.new_database()))


def test_a_store_of_a_later_format_is_refused(api):
    api.store.db.run("UPDATE meta SET value = '4' WHERE key = 'format'")
    with pytest.raises(TooNew, match="format 4"):
        Store.existing(api.location)


@pytest.mark.parametrize(
    ("change", "error", "said"),
    [
        ({"schema": 2}, TooNew, "schema 2 of PlayerRegistered"),
        ({"data": {}}, Damaged, "cannot be read"),
    ],
)
def test_an_event_that_cannot_be_read_stops_the_load_clearly(api, change, error, said):
    ada = api.register()
    overwrite(api.store, log_of(api.store)[0] | change)
    with pytest.raises(error, match=said):
        api.store.stream(ada.id)


def test_a_row_whose_columns_differ_from_its_leaf_is_refused(api):
    ada = api.register()
    drop_guards(api.store)
    api.store.db.run("UPDATE stored_events SET originator_version = 3 WHERE originator_version = 2")
    with pytest.raises(Damaged, match="columns do not match"):
        api.store.stream(ada.id)


def test_a_long_lived_wallet_loads_from_a_snapshot_and_the_same_without_it(api):
    ada, ben = api.players(2)
    for _ in range(70):
        api.pay(ada, ben, 1).ok()
    restarted, read = Store.existing(api.location), []
    original = restarted.mapper.to_domain_event
    restarted.mapper.to_domain_event = lambda row: read.append(row) or original(row)
    assert (restarted.load(Player, ada.id).balance, len(read)) == (9930, 23)
    restarted.drop_snapshots()
    assert Store.existing(api.location).load(Player, ada.id).balance == 9930


def test_time_never_falls_along_the_log_when_a_clock_is_behind(api, open_api):
    other = open_api(api.location)
    with freeze_time("2026-12-25 12:00:00") as time:
        api.register()
        time.tick(timedelta(hours=-1))
        other.register()
        api.register()
    assert {event["time"] for event in log_of(api.store)} == {"2026-12-25T12:00:00.000000Z"}


def test_commands_in_one_commit_see_each_other_and_a_refusal_spoils_none(api):
    ada, ben = api.players(2)
    bus = api.services.bus
    key = IdempotencyKey.of(bus.keyring.last_known, ben.id, "k", b"request")
    with bus.group() as group:
        group.handle(as_player(ada.id), Transfer(ben.id, 6000))
        with pytest.raises(Refusal, match="the wallet has only 4,000"):
            group.handle(as_player(ada.id), Transfer(ben.id, 6000))
        twins = [group.handle(as_player(ben.id), Transfer(ada.id, 16_000), key) for _ in range(2)]
        group.handle(NOBODY, Register(nickname("Zed")))
        with pytest.raises(Refusal, match="is taken"):
            group.handle(NOBODY, Register(nickname("Zed")))
    assert twins[0] == twins[1]
    assert (api.balance(ada), api.balance(ben)) == (20_000, 0)


def test_a_commit_that_fails_leaves_nothing_not_even_in_a_cache(api):
    ada, ben = api.players(2)

    def pay_then_break():
        with api.services.bus.group() as group:
            group.handle(as_player(ada.id), Transfer(ben.id, 10_000))
            group.handle(NOBODY, Register(nickname("Zed")))
            with pytest.raises(Unavailable):
                api.store.db.run("SELECT * FROM no_such_table")

    with pytest.raises(Unavailable):
        pay_then_break()
    assert api.balance(ada) == 10_000
    assert api.pay(ada, ben, 10_000).status == 201
    assert api.register("Zed").name == "Zed"


def test_a_store_that_stays_locked_gives_503(api, open_api, monkeypatch):
    ada, ben = api.players(2)
    monkeypatch.setattr(Bus.group.__wrapped__, "__defaults__", (0.05, False))
    with open_api(api.location).store.db.write(limits.STORE_WAIT_SECONDS):
        busy = api.pay(ada, ben, 1)
    assert (busy.refusal, busy.headers["Retry-After"]) == ((503, "store_busy"), "1")
    assert api.pay(ada, ben, 1).status == 201


def test_the_leaf_is_the_event_with_a_schema_number(api):
    match = api.create(api.register())
    shown = api.all(f"/v1/matches/{match['id']}/events")
    entries = api.get(f"/v1/matches/{match['id']}/bundle").ok()["entries"]
    assert [json.loads(b64decode(e["leaf"])) for e in entries] == [e | {"schema": 1} for e in shown]
