"""An operator who would void a match, and signs the log with the real key."""

import pytest

from ceelo_es.application.callers import THE_SYSTEM
from ceelo_es.application.commands import AbandonMatch
from ceelo_es.store.location import Location
from tests.support.tampering import CHEAT, claim_a_restore
from tests.support.tools import ceelo


@pytest.fixture
def verify(lite, tmp_path):
    def run(path, *flags, api=lite):
        (tmp_path / "file").write_bytes(api.get(path, api.auditor).body)
        return ceelo("verify", tmp_path / "file", "--key", api.get("/v1/log/key").text, *flags)

    return run


def void(api, *matches):
    for match in matches:
        api.services.bus.handle(THE_SYSTEM, AbandonMatch(match["id"]))


def with_no_restore(api, lost, other):
    void(api, lost)


def of_one_match_alone(api, lost, other):
    claim_a_restore(api)
    void(api, lost)


def some_commands_later(api, lost, other):
    claim_a_restore(api)
    api.register()
    void(api, lost, other)


def under_the_same_key(api, lost, other):
    claim_a_restore(api, api.get("/v1/log/key").text.strip())
    void(api, lost, other)


def of_another_log(api, lost, other):
    claim_a_restore(api, size=-1)
    void(api, lost, other)


def with_the_same_dice(api, lost, other):
    claim_a_restore(api)
    void(api, lost, other)
    api.create(api.register())


@pytest.mark.parametrize(
    ("cheat", "said"),
    [
        (with_no_restore, "gives a restore as its reason, but follows no restore"),
        (of_one_match_alone, "but it left the match"),
        (some_commands_later, "but it left the match"),
        (under_the_same_key, "not a valid change from the log's current key"),
        (of_another_log, "does not match the log before it"),
        (with_the_same_dice, "a dice key that a restore or a rotation retired"),
    ],
)
def test_an_export_and_an_audit_fail(lite, verify, cheat, said):
    users, _ = lite.players(2), lite.auditor
    cheat(lite, lite.start(users, stake=100), lite.create(users[0]))
    for ran in (verify("/v1/audit/log"), ceelo("audit", at=lite.location)):
        assert (ran.status, said in ran.out) == (1, True), ran


def test_a_made_up_old_key_shows_against_a_checkpoint_from_before(lite, verify, tmp_path):
    match, _ = lite.start(lite.players(2), stake=100), lite.auditor
    (tmp_path / "kept").write_text(lite.get("/v1/log/checkpoint").text)
    claim_a_restore(lite)
    void(lite, match)
    assert f"retired the key {CHEAT.verifier}" in verify("/v1/audit/log").out
    for ran in (
        verify("/v1/audit/log", "--checkpoint", tmp_path / "kept"),
        ceelo("audit", at=lite.location),
    ):
        assert (ran.status, "its supposedly new key had already signed" in ran.out) == (1, True)


def test_a_bundle_and_a_replay_say_that_they_cannot_tell(lite, verify):
    users = lite.players(2)
    match, honest = lite.start(users, stake=100), lite.play(users)
    void(lite, match)
    for id, doubts in ((match["id"], True), (honest["id"], False)):
        for ran in (verify(f"/v1/matches/{id}/bundle"), ceelo("replay", id, at=lite.location)):
            assert (ran.status, "cannot prove that the restore happened" in ran.out) == (0, doubts)


def test_two_true_restores_pass(lite, verify, open_api, tmp_path):
    api, users = lite, lite.players(2)
    for name in ("second", "third"):
        api.start(users, stake=100), api.create(users[0])
        assert ceelo("backup", tmp_path / "backup", at=api.location).status == 0
        assert ceelo("restore", tmp_path / "backup", "--data", tmp_path / name).status == 0
        api = open_api(Location(tmp_path / name))
    for ran in (verify("/v1/audit/log", api=api), ceelo("audit", at=api.location)):
        assert (ran.status, ran.out.count("cancelled every match in play")) == (0, 2)
