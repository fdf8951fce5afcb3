"""What `verify`, `compare` and `monitor` make of a rotation, an honest one or not."""

import json
import re
import shlex

import pytest

from ceelo_es.application.callers import THE_SYSTEM
from ceelo_es.application.commands import RecordRotation
from ceelo_es.domain.admin.rotation import KEY_KINDS
from ceelo_es.errors import Damaged
from ceelo_es.store.keys import Keys
from ceelo_es.tlog.handovers import Handover
from ceelo_es.tlog.notes import Checkpoint, Signer
from tests.support.forks import copy_of, key_of, saved
from tests.support.stub_server import passing_to, reply
from tests.support.tools import ceelo, rotate

FOLLOWED = "the operator has rotated (replaced) the log's signing key"


@pytest.fixture
def save(tmp_path):
    def save_(api, path, name):
        return saved(api, path, tmp_path / name, api.auditor if "audit" in path else None)

    return save_


def test_files_verify_with_the_key_of_their_time_or_any_earlier_one(lite, save):
    bundle = f"/v1/matches/{lite.play(lite.players(2))['id']}/bundle"
    keys, bundles, exports = [], [], []
    for number in range(3):
        keys.append(key_of(lite))
        bundles.append(save(lite, bundle, f"bundle-{number}"))
        exports.append(save(lite, "/v1/audit/log", f"export-{number}"))
        for kind in KEY_KINDS:
            rotate(lite, kind)
    for files in (bundles, exports):
        assert files[2].read_bytes().isascii()
        assert ceelo("verify", files[0], "--key", keys[0]).out.startswith("OK.")
        assert ceelo("verify", files[2], "--key", keys[2]).out.startswith("OK.")
        followed = ceelo("verify", files[2], "--key", keys[0])
        assert (followed.status, FOLLOWED in followed.out, keys[2] in followed.out) == (0, 1, 1)
        # The old key may have leaked, so the new key must never vouch for it.
        refused = ceelo("verify", files[0], "--key", keys[2])
        assert (refused.status, "the key of its own time" in refused.out) == (1, True)
        for key in (keys[0], keys[2]):
            assert ceelo("compare", files[0], exports[2], "--key", key).status == 0
    ran = ceelo("verify", exports[2], "--key", keys[2], "--checkpoint", exports[0])
    assert (ran.status, ran.out.count("the operator rotated (replaced) the")) == (0, 6)
    assert f"The old key {keys[0]} signed the change to the new key {keys[1]}" in ran.out
    assert ceelo("report", "ledger", exports[2], "--key", keys[0]).status == 0
    kept = lite.location.data.with_name("kept")
    kept.write_text(json.loads(bundles[0].read_text())["checkpoint"])
    assert ceelo("audit", "--key", keys[0], "--checkpoint", kept, at=lite.location).status == 0
    latest = save(lite, "/v1/log/checkpoint", "latest")
    assert ceelo("compare", kept, latest, "--key", keys[0], "--url", lite.url).status == 0


def test_a_restore_between_two_rotations(lite, open_api, save):
    first = key_of(lite)
    rotate(lite)
    restored = open_api(copy_of(lite, resume=False))
    third = key_of(restored)
    rotate(restored)
    export = save(restored, "/v1/audit/log", "export")
    assert [ceelo("verify", export, "--key", key).status for key in (first, third)] == [1, 0]
    assert ceelo("audit", at=restored.location).status == 0


def test_a_restore_that_lost_a_rotation_says_what_was_lost(lite, open_api, save):
    lite.auditor  # noqa: B018
    backed_up, first = copy_of(lite, resume=False), key_of(lite)
    rotate(lite), rotate(lite)
    kept, bare = save(lite, "/v1/audit/log", "kept"), save(lite, "/v1/log/checkpoint", "bare")
    restored = open_api(backed_up)
    export, key = save(restored, "/v1/audit/log", "export"), key_of(restored)
    ran = ceelo("verify", export, "--key", key, "--checkpoint", kept)
    assert (ran.status, "2 events that the old key signed are lost" in ran.out) == (1, True), ran
    assert f"key was {first}. After the backup, it was rotated to {key_of(lite)}." in ran.out
    assert "are unchanged" in ran.out
    ran = ceelo("verify", export, "--key", key, "--checkpoint", bare)
    assert (ran.status, "a key that this log never had" in ran.out) == (1, True)


OLD, NEW, STRANGER = (Signer("log", bytes([n]) * 32) for n in range(3))
HONEST = Handover.sign(OLD, NEW).text
BODY = HONEST.partition("\n\n")[0] + "\n"


@pytest.mark.parametrize(
    "text",
    [
        f"{BODY}\n{NEW.signature_line(BODY)}",
        f"{BODY}\n{OLD.signature_line(BODY)}",
        f"{BODY}\n{NEW.signature_line(BODY) * 2}",
        f"{BODY}\n{OLD.verifier.line(bytes(64))}{NEW.signature_line(BODY)}",
        f"{BODY}\n{OLD.signature_line(BODY)}{NEW.verifier.line(bytes(64))}",
        HONEST.replace(str(NEW.verifier), str(STRANGER.verifier)),
        Handover.sign(OLD, Signer("another log", bytes(32))).text,
        Handover.sign(OLD, OLD).text,
        OLD.sign(1, bytes(32)).text,
        "",
    ],
)
def test_a_handover_needs_the_signatures_of_two_keys_of_one_log(text):
    assert Handover.open(HONEST).new == NEW.verifier
    with pytest.raises(Damaged):
        Handover.open(text)


def test_a_stranger_cannot_hand_the_log_to_themselves(lite, save):
    file = save(lite, f"/v1/matches/{lite.play(lite.players(2))['id']}/bundle", "bundle")
    bundle, origin = json.loads(file.read_text()), lite.store.own_keys().origin
    one, other = (Signer(origin, bytes([n]) * 32) for n in range(2))
    signed = Checkpoint.parse(bundle["checkpoint"])
    bundle["checkpoint"] = other.sign(signed.size, signed.root).text
    forged = Handover.sign(one, other).text
    bundle["handovers"] = [forged, forged.replace(str(one.verifier), key_of(lite))]
    file.write_text(json.dumps(bundle))
    assert ceelo("verify", file, "--key", key_of(lite)).status == 1


def keeps_the_old_dice_key(api, patch):
    old = api.store.own_keys()
    rotate(api, "dice")
    patch.setattr(api.services.keyring, "follow", lambda _: old)
    api.create(api.register())


def claims_a_rotation_that_it_never_signs_with(api, _):
    old = api.store.own_keys()
    new = Signer(old.origin, bytes(32))
    handover = Handover.sign(old.signer, new).text
    api.services.bus.handle(THE_SYSTEM, RecordRotation("signing", str(new.verifier), handover))
    api.store.db.set_meta("verifier_key", old.ids.signing)


def records_no_handover(api, _):
    new = api.store.own_keys().with_new("signing")
    api.services.bus.handle(THE_SYSTEM, RecordRotation("signing", new.ids.signing))
    new.write(api.location.data)


def records_another_handover(api, _):
    new = api.store.own_keys().with_new("signing")
    api.services.bus.handle(THE_SYSTEM, RecordRotation("signing", new.ids.signing, HONEST))
    new.write(api.location.data)


@pytest.mark.parametrize(
    ("cheat", "said"),
    [
        (keeps_the_old_dice_key, "a dice key that a restore or a rotation retired"),
        (claims_a_rotation_that_it_never_signs_with, "signed by a different key"),
        (records_no_handover, "not a valid rotation"),
        (records_another_handover, "the handover of two other keys"),
    ],
)
def test_a_false_rotation_fails(lite, save, monkeypatch, cheat, said):
    lite.auditor  # noqa: B018
    cheat(lite, monkeypatch)
    export = save(lite, "/v1/audit/log", "export")
    for ran in (ceelo("verify", export, "--key", key_of(lite)), ceelo("audit", at=lite.location)):
        assert (ran.status, said in ran.out) == (1, True), ran


@pytest.fixture
def monitor(lite, stub_server, tmp_path):
    def run(key, *flags):
        return ceelo("monitor", run.server.url, "--key", key, "--state", run.state, *flags)

    run.server, run.state = stub_server(passing_to(lite)), tmp_path / "watched"
    return run


@pytest.mark.parametrize("has_token", [False, True])
@pytest.mark.parametrize("takes_new_key", [False, True])
def test_monitor_reports_it_and_carries_on_in_the_same_folder(
    lite, monitor, has_token, takes_new_key
):
    old, flags = key_of(lite), ["--token", lite.auditor.token] * has_token
    assert monitor(old, *flags).status == 0
    rotate(lite), rotate(lite), rotate(lite, "dice")
    ran = monitor(key_of(lite) if takes_new_key else old, *flags)
    assert (ran.status, FOLLOWED in ran.out, key_of(lite) in ran.out) == (0, True, True), ran
    assert "the log extends the kept checkpoint" in ran.out
    assert ("rotated (replaced) the dice key" in ran.out) == has_token
    lite.register()
    assert monitor(key_of(lite), *flags).out.startswith("OK.")
    (monitor.state / "checked.sqlite").unlink(missing_ok=True)
    assert monitor(old, *flags).out.startswith("WARNING.")
    if has_token:
        assert ceelo("verify", monitor.state / "log.jsonl", "--key", old).status == 0


def test_a_running_monitor_prints_each_notice_and_warning_once(lite, monitor, monkeypatch):
    def stop():
        lite.revoke(lite.auditor.id)

    old, steps = key_of(lite), iter([lambda: rotate(lite), lambda: None, lite.register, stop])
    monkeypatch.setattr("ceelo_es.cli.monitor.sleep", lambda _: next(steps)())
    ran = monitor(old, "--token", lite.auditor.token, "--every", 60)
    notices = re.findall("NOTICE.*", ran.out)
    assert (ran.out.count(" OK: "), len(notices)) == (3, len(set(notices)))
    assert len(notices) > 1


def test_monitor_proves_a_fork_that_a_rotation_was_to_hide(lite, open_api, monitor):
    old, fork = key_of(lite), open_api(copy_of(lite))
    lite.players(3), fork.players(3)
    assert monitor(old).status == 0
    rotate(fork)
    monitor.server.answer = passing_to(fork)
    ran = monitor(old)
    assert (ran.status, "signed two histories" in ran.out) == (1, True), ran
    evidence = ceelo(*shlex.split(ran.out.splitlines()[-1])[1:])
    assert (evidence.status, "signed two histories" in evidence.out) == (1, True)


@pytest.mark.parametrize("given", ["old", "new"])
def test_monitor_refuses_a_key_that_it_has_seen_replaced(lite, monitor, given):
    leaked = Keys.read(lite.location.data).signer
    assert monitor(leaked.verifier).status == 0
    rotate(lite)
    key = leaked.verifier if given == "old" else key_of(lite)
    assert monitor(key).status == 0
    latest = Checkpoint.parse(lite.get("/v1/log/checkpoint").text)
    forged = leaked.sign(latest.size, latest.root).text.encode()
    monitor.server.answer = lambda request: reply(request, 200, forged)
    ran = monitor(key)
    assert (ran.status, "already replaced" in ran.out) == (1, True)


def test_monitor_refuses_a_new_key_with_no_handover(lite, monitor):
    old = key_of(lite)
    rotate(lite)
    monitor.server.answer = passing_to(
        lite, lambda path, body: b'{"handovers":[]}' if "handovers" in path else body
    )
    ran = monitor(old)
    assert (ran.status, "not the one given" in ran.out) == (1, True)
