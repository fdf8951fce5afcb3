import shutil

import pytest

from ceelo_es.store import keys
from projections.registry import PROJECTIONS
from tests.support import tampering
from tests.support.tools import ceelo


def edit_an_outcome(store, log):
    tampering.overwrite(store, tampering.flip_outcome(log))


def edit_a_memo(store, log):
    paid = tampering.first(log, "CashCredited", kind="grant")
    paid["data"]["memo"] = "what no rule can check"
    tampering.overwrite(store, paid)


def delete_an_event(store, log):
    tampering.delete(store, tampering.first(log, "DiceRolled"))


def cut_the_tail(store, log):
    for event in log:
        if event["command"] == log[-1]["command"]:
            tampering.delete(store, event)


@pytest.mark.parametrize("tamper", [edit_an_outcome, edit_a_memo, delete_an_event, cut_the_tail])
def test_audit_fails_on_a_changed_log_even_after_a_rebuild(everything, tamper):
    api = everything.api
    api.get("/v1/log/checkpoint")
    assert ceelo("audit", at=api.location).status == 0
    tamper(api.store, tampering.log_of(api.store))
    assert ceelo("audit", at=api.location).status == 1
    ceelo("rebuild", at=api.location)
    failed = ceelo("audit", at=api.location)
    assert failed.status == 1
    refused = api.get("/v1/log/checkpoint")
    assert refused.refusal == (503, "signing_halted")
    assert failed.out.removeprefix("FAILED: ").strip() in refused.json["detail"]
    if tamper is cut_the_tail:
        assert api.get("/healthz").refusal == (503, "store_went_back")
    else:
        assert api.get("/healthz").ok()["signing"] is False


def test_a_rebuild_does_not_launder_an_edit_that_no_audit_has_seen(everything):
    api = everything.api
    api.get("/v1/log/checkpoint")
    edit_a_memo(api.store, tampering.log_of(api.store))
    assert ceelo("rebuild", at=api.location).status == 1
    api.services.projections.reset(PROJECTIONS)  # as an upgrade would
    api.services.projections.prepare()
    api.register()
    assert api.get("/v1/log/checkpoint").refusal == (503, "signing_halted")


def test_a_tail_cut_with_its_checkpoints_shows_against_one_kept_elsewhere(everything, tmp_path):
    api = everything.api
    kept = tmp_path / "kept.txt"
    kept.write_bytes(api.get("/v1/log/checkpoint").body)
    assert ceelo("audit", "--checkpoint", kept, at=api.location).status == 0
    cut_the_tail(api.store, tampering.log_of(api.store))
    tampering.drop_guards(api.store, "checkpoints")
    api.store.db.run("DELETE FROM checkpoints")
    (api.location.data / "checkpoint").unlink()
    shutil.rmtree(api.location.state)
    ceelo("rebuild", at=api.location)
    assert ceelo("audit", at=api.location).status == 0
    assert ceelo("audit", "--checkpoint", kept, at=api.location).status == 1
    assert ceelo("audit", at=api.location).status == 1


@pytest.mark.parametrize(
    "planting",
    [
        "UPDATE totals SET wins = wins + 1",
        "DELETE FROM settlements WHERE kind = 'side_bet'",
        "UPDATE ledger SET memo = 'x' WHERE kind = 'grant'",
    ],
)
def test_a_false_projection_halts_signing_until_it_is_rebuilt(everything, planting):
    api = everything.api
    api.get("/v1/log/checkpoint")
    api.services.projections.db.run(planting)
    assert "`ceelo rebuild` fixes this" in ceelo("audit", at=api.location).out
    assert api.get("/v1/log/checkpoint").status == 503
    ceelo("rebuild", at=api.location)
    assert "now resumes" in ceelo("audit", at=api.location).out
    assert api.get("/v1/log/checkpoint").status == 200


def test_audit_catches_a_name_changed_behind_the_log(api):
    api.register("Ada")
    api.store.db.run("UPDATE names SET name = 'Eve'")
    assert "stored name does not match" in ceelo("audit", at=api.location).out


@pytest.mark.quick
def test_audit_needs_no_secret(everything, tmp_path):
    api = everything.api
    key = api.get("/v1/log/key").text
    api.get("/v1/log/checkpoint")
    for name in keys.FILES:
        shutil.move(api.location.data / name, tmp_path)
    assert ceelo("audit", "--key", key, at=api.location).status == 0
    assert ceelo("audit", "--key", tampering.CHEAT.verifier, at=api.location).status == 1
