"""Tests each way in which a process can detect that the store has lost events."""

import sqlite3
from contextlib import closing

import pytest

from tests.support import tampering
from tests.support.tools import ceelo

pytestmark = pytest.mark.quick  # The engines differ most here, so both are in the quick suite.

WENT_BACK = (503, "store_went_back")


def lose_the_last_command(store):
    log = tampering.log_of(store)
    for event in log:
        if event["command"] == log[-1]["command"]:
            tampering.delete(store, event)


def test_a_server_that_wrote_them_knows_though_another_has_written_since(api, open_api):
    ada, ben, cy, dee = api.players(4)
    api.pay(ada, ben, 1).ok()
    lose_the_last_command(api.store)
    unaware = open_api(api.location)
    for _ in range(2):
        unaware.pay(ada, ben, 2).ok()
    assert api.pay(cy, dee, 1).refusal == WENT_BACK
    for other in (unaware, open_api(api.location)):
        assert other.pay(cy, dee, 1).refusal == WENT_BACK
        assert other.get("/v1/log/checkpoint").refusal == WENT_BACK
    assert api.balance(ada) == 9_996  # Reads still work, and show what the store has.
    assert "has lost events" in ceelo("audit", at=api.location).out


def test_a_server_that_only_read_them_knows(api, open_api):
    ada, ben = api.players(2)
    reader = open_api(api.location)
    api.pay(ada, ben, 1).ok()
    assert reader.balance(ada) == 9_999
    lose_the_last_command(api.store)
    assert reader.pay(ada, ben, 1).refusal == WENT_BACK
    assert len(tampering.log_of(api.store)) == 4


@pytest.mark.parametrize("loses_events", [True, False])
def test_a_new_process_knows_by_the_checkpoint_in_its_folder(lite, open_api, loses_events):
    ada, ben = lite.players(2)
    with (
        closing(sqlite3.connect(lite.location.events_file)) as store,
        closing(sqlite3.connect(":memory:")) as replica,
    ):
        store.backup(replica)
        if loses_events:
            lite.pay(ada, ben, 1).ok()
        lite.get("/v1/log/checkpoint")
        replica.backup(store)
    assert open_api(lite.location).pay(ada, ben, 1).status == (503 if loses_events else 201)
