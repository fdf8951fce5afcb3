import copy
import json
import os
import threading
from base64 import b64decode, b64encode
from contextlib import suppress
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ceelo_es import limits
from ceelo_es.domain.catalog import from_leaf
from ceelo_es.domain.games.registry import NEWEST
from ceelo_es.domain.ledger.reversal import reversal_id
from ceelo_es.errors import Damaged, Unusable
from ceelo_es.proof.referee import Referee
from ceelo_es.proof.verify import verify as verify_file
from ceelo_es.store.location import Location
from ceelo_es.tlog.notes import Signer, VerifierKey
from tests.support import scenes
from tests.support.client import LocalApi
from tests.support.seeding import seed_randomness
from tests.support.tampering import CHEAT, first, flip_outcome, log_of, signed_bundle, signed_export
from tests.support.tools import ceelo


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patches:
        seed_randomness("honest", patches.setattr)
        api = LocalApi(Location(tmp_path_factory.mktemp("honest") / "data"))
        early = api.get("/v1/log/checkpoint").text
        _, ny, playing = scenes.everything(api)
    yield SimpleNamespace(
        key=api.get("/v1/log/key").text,
        early=early,
        bundle=api.get(f"/v1/matches/{ny['id']}/bundle").ok(),
        bundle_bytes=api.get(f"/v1/matches/{ny['id']}/bundle").body,
        unfinished=api.get(f"/v1/matches/{playing['id']}/bundle").ok(),
        export=api.get("/v1/audit/log", api.operator).text,
        log=log_of(api.store),
        events=[event for event in log_of(api.store) if event["stream"] == ny["id"]],
    )
    api.close()


@pytest.fixture
def verify(tmp_path, honest):
    def run(content, *flags, key=honest.key):
        content = json.dumps(content) if isinstance(content, dict) else content
        path = tmp_path / "file"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return ceelo("verify", path, "--key", key, *flags)

    return run


def test_an_honest_bundle_passes_and_is_told_what_was_checked(verify, honest):
    ran = verify(honest.bundle)
    throws = sum(event["type"] == "DiceRolled" for event in honest.events)
    assert ran.status == 0
    assert f"all {len(honest.events)} events" in ran.out
    assert f"{throws} throws follow from the seeds" in ran.out


def edit(entries, other):
    leaf = b64decode(entries[4]["leaf"]).replace(b'"seeds":["host"', b'"seeds":["HOST"')
    entries[4]["leaf"] = b64encode(leaf).decode()


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (edit, "MatchStarted at version 5"),
        (lambda entries, other: entries.pop(9), "expected version 10."),
        (lambda entries, other: entries.insert(9, entries[9]), "expected version 11."),
        (lambda entries, other: entries.insert(9, entries.pop(10)), "expected version 10."),
        (lambda entries, other: entries.__setitem__(2, other[2]), "does not belong to the match"),
        (lambda entries, other: entries.pop(0), "expected version 1."),
        (lambda entries, other: entries.pop(), "before the match's end"),
        (lambda entries, other: entries.clear(), "no event"),
        (lambda entries, other: entries[3].update(index=-1), "Entry 4"),
    ],
)
def test_a_bundle_that_was_tampered_with_fails(verify, honest, spoil, said):
    bundle = copy.deepcopy(honest.bundle)
    spoil(bundle["entries"], honest.unfinished["entries"])
    ran = verify(bundle)
    assert ran.status == 1
    assert said in ran.out


def test_a_bundle_fails_under_another_key_even_of_the_same_name(verify, honest):
    twin = Signer(VerifierKey.parse(honest.key).name, bytes(32))
    assert verify(honest.bundle, key=str(CHEAT.verifier)).status == 1
    assert verify(honest.bundle, key=str(twin.verifier)).status == 1
    origin, size, rest = honest.bundle["checkpoint"].split("\n", 2)
    ran = verify({**honest.bundle, "checkpoint": f"{origin}\n{int(size) + 1}\n{rest}"})
    assert (ran.status, "signature" in ran.out) == (1, True)


def test_a_signature_by_an_unknown_witness_is_ignored(verify, honest):
    witness = CHEAT.sign(1, bytes(32)).text.splitlines()[-1] + "\n"
    assert (
        verify({**honest.bundle, "checkpoint": honest.bundle["checkpoint"] + witness}).status == 0
    )


def test_an_unfinished_match_needs_partial(verify, honest):
    assert verify(honest.unfinished).status == 1
    assert verify(honest.unfinished, "--partial").status == 0


def swap_a_die(events):
    """The throw still reads the same, so only the seeds can tell."""
    rolled = first(events, "DiceRolled", result="no_point")
    rolled["data"]["dice"] = rolled["data"]["dice"][::-1]
    return rolled


def changed(type, where=None, **data):
    def cheat(events):
        event = first(events, type, **where or {})
        for name, change in data.items():
            held = event if name in ("actor", "time") else event["data"]
            held[name] = change(held[name])
        return event

    return cheat


def roll_out_of_turn(events):
    rolled = first(events, "DiceRolled")
    seat = (rolled["data"]["seat"] + 1) % 3
    rolled["data"]["seat"] = seat
    rolled["actor"] = first(events, "PlayerSeated", seat=seat)["data"]["player"]
    return rolled


def let_the_clock_roll_early(events):
    rolled = first(events, "DiceRolled")
    for event in events:
        if event["command"] == rolled["command"]:
            event["actor"] = "clock"
    return rolled


@pytest.mark.parametrize(
    "cheat",
    [
        swap_a_die,
        flip_outcome,
        roll_out_of_turn,
        let_the_clock_roll_early,
        changed("SideBetSettled", {"outcome": "won"}, payout=lambda payout: payout - 1),
        changed("SideBetPlaced", odds=lambda _: "3/5"),
        changed("CashedOut", amount=lambda amount: amount + 1),
        changed("ContestSettled", stake=lambda stake: stake * 2),
        changed("MatchFinished", winners=lambda _: []),
        changed("RoundEnded", server_seed=lambda _: "00" * 32),
        changed("MatchStarted", seeds=lambda seeds: [seeds[0], "chosen", seeds[2]]),
        changed("BankPassed", to=lambda seat: (seat + 1) % 3),
        changed("MatchCreated", options=lambda options: options | {"buy_in": 1}),
        changed("DiceRolled", seat=lambda _: 99),
        changed("DiceRolled", result=lambda _: "jackpot"),
    ],
)
def test_a_properly_signed_log_from_a_cheating_server_fails_at_the_cheat(verify, honest, cheat):
    events = copy.deepcopy(honest.events)
    assert verify(signed_bundle(events), key=str(CHEAT.verifier)).status == 0
    guilty = cheat(events)
    ran = verify(signed_bundle(events), key=str(CHEAT.verifier))
    assert ran.status == 1
    assert f"{guilty['type']} at version {guilty['version']} " in ran.out


@pytest.mark.parametrize("rules", NEWEST)
def test_a_bundle_cut_at_any_event_is_checked_as_far_as_it_goes(lite, rules):
    """With only bots to play, the rules would go on by themselves past the cut."""
    ada, cash = lite.register(), {NEWEST[rules].cash_option: 20}
    match = lite.start([ada], rules, bots=2, rounds=3, **cash)
    lite.act(match, "leave", ada).ok()
    events = [event for event in log_of(lite.store) if event["stream"] == match["id"]]
    started = first(events, "MatchStarted")["version"]
    for end in range(started, len(events)):
        referee = Referee()
        referee.review((from_leaf(json.dumps(it).encode()) for it in events[:end]), partial=True)
        assert (referee.findings, referee.match.version) == ([], end)


def test_a_bot_with_a_seed_fails(verify, honest):
    stream = first(honest.log, "PlayerSeated", bot=True)["stream"]
    events = copy.deepcopy([event for event in honest.log if event["stream"] == stream])
    first(events, "PlayerSeated", bot=True)["data"]["seed"] = "chosen"
    ran = verify(signed_bundle(events), key=str(CHEAT.verifier))
    assert (ran.status, "seed is 'chosen'" in ran.out) == (1, True)


@pytest.mark.parametrize(
    "future",
    [
        lambda events: events[0]["data"].update(rules="craps", options=[]),
        lambda events: events[0]["data"].update(revision=99),
        lambda events: events[0]["data"].update(dice_scheme=99),
        lambda events: events[7].update(type="DiceBlessed"),
        lambda events: events[7].update(schema=2, data=None),
    ],
)
def test_what_a_later_version_wrote_is_status_2_never_1(verify, honest, future):
    events = copy.deepcopy(honest.events)
    future(events)
    for content in (signed_bundle(events), signed_export(events[:1] + events[7:8])):
        ran = verify(content, key=str(CHEAT.verifier))
        assert (ran.status, "too old" in ran.err) == (2, True)


@pytest.mark.parametrize(
    ("bom", "encoding"),
    [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")],
)
def test_a_file_passes_as_editors_and_powershell_save_it(verify, honest, bom, encoding):
    def pretty(value):
        return json.dumps(value, indent=4, sort_keys=True, ensure_ascii=False) + "\n"

    export = "".join(pretty(json.loads(line)) for line in honest.export.splitlines())
    for text in (pretty(honest.bundle), honest.export, export):
        saved = bom + text.replace("\n", " \r\n") + "\r\n\r\n"
        assert verify(saved.encode(encoding)).status == 0


def test_a_download_passes_after_windows_powershell_has_redirected_it(verify, honest):
    for downloaded in (honest.bundle_bytes, honest.export.encode()):
        saved = downloaded.decode("cp437").replace("\n", "\r\n").encode("utf-16")
        assert verify(saved).status == 0


@pytest.mark.parametrize(
    ("save", "cause"),
    [
        (lambda text: text.encode("utf-16-le"), "byte order mark"),
        (lambda text: text.encode("utf-16-be"), "byte order mark"),
        (lambda text: text.encode("utf-32"), "Save it as UTF-8"),
        (lambda text: text.encode("cp1252"), "Save it as UTF-8"),
        (lambda text: text.encode("ascii", "replace"), "em dash"),
        (lambda text: text.encode().decode("cp437").encode("utf-16"), "em dash"),
    ],
)
def test_a_file_in_another_encoding_is_status_2_with_the_cause(verify, honest, save, cause):
    ran = verify(save(json.dumps(honest.bundle, ensure_ascii=False)))
    assert (ran.status, ran.out) == (2, "")
    assert cause in ran.err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_chunk_may_end_anywhere(verify, honest, monkeypatch, encoding):
    monkeypatch.setattr("ceelo_es.text_files._CHUNK_BYTES", 1)
    assert verify(honest.export.encode(encoding)).status == 0


def test_the_export_and_the_key_may_be_pipes(honest, tmp_path):
    export, key = tmp_path / "export", tmp_path / "key"
    for pipe, text in ((export, honest.export), (key, honest.key)):
        os.mkfifo(pipe)
        threading.Thread(target=pipe.write_bytes, args=[text.encode("utf-16")], daemon=True).start()
    assert ceelo("verify", export, "--key", key).status == 0


def test_a_syntax_error_in_a_long_export_is_named_by_its_line(verify, honest, monkeypatch):
    monkeypatch.setattr("ceelo_es.text_files._CHUNK_BYTES", 500)
    monkeypatch.setattr(limits, "BUNDLE_BYTES", 5_000)
    lines = honest.export.splitlines(keepends=True)
    lines[9] = lines[9].replace(":", ";")
    ran = verify("".join(lines))
    assert (ran.status, "not valid JSON (line 10:" in ran.err) == (2, True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b" \r\n", "is empty"),
        (b'{"format": 1, "match": "a", "entr', "cut off"),
        (
            b'{"status": 404, "code": "not_found", "detail": "No\\nmatch"}',
            "a saved API error response (404",
        ),
        (b"<html>502 Bad Gateway</html>", "is an HTML page"),
        (b"\x1f\x8b\x08\xff\xfe", "compressed with gzip"),
        (b"\x89PNG\xff\xfe", "not text"),
        (b"[]", "no `format` field"),
        (b'{"format": 1, "match": "a", "entries": []}', "checkpoint"),
        (b'{"format": 2}', "too old"),
        (b"[" * 100_000, "too deeply"),
    ],
)
def test_what_is_not_a_bundle_gets_one_line_and_status_2(verify, content, cause):
    ran = verify(content)
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert cause in ran.err


def test_a_file_that_is_too_large_missing_or_under_no_key_is_status_2(verify, honest, monkeypatch):
    assert "verifier key" in verify(honest.bundle, key="ceelo+1234").err
    assert "Cannot read" in ceelo("verify", "no-such-file", "--key", honest.key).err
    monkeypatch.setattr(limits, "BUNDLE_BYTES", 10_000)
    ran = verify(honest.bundle)
    assert (ran.status, "too large" in ran.err) == (2, True)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)


def mutate(data, value):
    """Replaces one part, at any depth."""
    if isinstance(value, dict | list) and value and data.draw(st.integers(0, 9)):
        key = data.draw(
            st.sampled_from(list(value) if isinstance(value, dict) else range(len(value)))
        )
        value = copy.copy(value)
        value[key] = mutate(data, value[key])
        return value
    return data.draw(JSON | st.integers(-2, 9))


@settings(max_examples=400)
@given(data=st.data())
@pytest.mark.long
def test_no_file_gives_a_traceback(honest, tmp_path, data):
    opening = honest.events[:14]
    content, key = data.draw(
        st.sampled_from(
            [
                lambda: (json.dumps(mutate(data, honest.unfinished)).encode(), honest.key),
                lambda: (data.draw(st.binary()), honest.key),
                lambda: (bundle_of([opening[0], *mutated(data, opening[1:])]), str(CHEAT.verifier)),
                lambda: (
                    signed_export(mutated(data, honest.log[:25])).encode(),
                    str(CHEAT.verifier),
                ),
            ]
        )
    )()
    (tmp_path / "file").write_bytes(content)
    with suppress(Damaged, Unusable):
        assert verify_file(tmp_path / "file", key, partial=True)


def mutated(data, events):
    place = data.draw(st.integers(0, len(events) - 1))
    return [*events[:place], mutate(data, events[place]), *events[place + 1 :]]


def bundle_of(events):
    return signed_bundle(events).encode()


@settings(max_examples=400)
@given(
    start=st.integers(0, 200), length=st.integers(0, 5), noise=st.text(st.characters(), max_size=3)
)
def test_no_note_or_key_gives_a_traceback_or_another_root(honest, start, length, noise):
    key, note = VerifierKey.parse(honest.key), honest.bundle["checkpoint"]
    true = key.open(note)
    with suppress(Damaged, Unusable):
        opened = key.open(note[:start] + noise + note[start + length :])
        assert (opened.size, opened.root) == (true.size, true.root)
    with suppress(Unusable):
        assert VerifierKey.parse(honest.key[:start] + noise + honest.key[start + length :]) == key


def test_a_log_export_passes_and_extends_a_checkpoint_kept_earlier(verify, honest, tmp_path):
    for kept in (honest.early, honest.bundle["checkpoint"]):
        (tmp_path / "kept").write_bytes(kept.replace("\n", "\r\n").encode("utf-16"))
        ran = verify(honest.export, "--checkpoint", tmp_path / "kept")
        assert (ran.status, "the books balance" in ran.out) == (0, True)


def test_a_log_export_with_a_line_changed_or_missing_fails(verify, honest):
    lines = honest.export.splitlines(keepends=True)
    line = json.loads(lines[2])
    line["leaf"] = b64encode(b64decode(line["leaf"]).replace(b"10000", b"10001")).decode()
    for spoiled, said in (
        ([*lines[:2], json.dumps(line) + "\n", *lines[3:]], "signed root"),
        (lines[:50] + lines[51:], "position 49 is missing"),
        (lines[:-1], "its checkpoint covers"),
    ):
        ran = verify("".join(spoiled))
        assert (ran.status, said in ran.out) == (1, True)


def test_a_log_export_that_does_not_extend_the_kept_checkpoint_fails(verify, honest, tmp_path):
    rewritten = copy.deepcopy(honest.log)
    first(rewritten, "StaffAppointed")["data"]["token_digest"] = "another"
    for log, said in (
        (honest.log[:30], "does not extend"),
        ([*honest.log, honest.log[0]], "is shorter"),
    ):
        (tmp_path / "kept").write_text(json.loads(signed_export(log).split("\n")[0])["checkpoint"])
        ran = verify(
            signed_export(rewritten), "--checkpoint", tmp_path / "kept", key=str(CHEAT.verifier)
        )
        assert (ran.status, said in ran.out) == (1, True)


def second_history(log):
    created = first(log, "MatchCreated")
    log.append(created | {"time": log[-1]["time"], "command": "again"})


def of_the_reversal(log):
    command = first(log, "TransferReversed")["command"]
    return [event for event in log if event["command"] == command]


def reverse_more(log):
    for event in of_the_reversal(log):
        event["data"]["amount"] += 1


def reverse_to_a_friend(log):
    """Under the id of a real transfer between two others."""
    record, *sides = of_the_reversal(log)
    other = first(log, "CashDebited", kind="transfer", amount=70)["data"]["movement"]
    record["data"]["transfer"], record["stream"] = other, reversal_id(other)
    for side in sides:
        side["data"]["movement"] = record["stream"]


def reverse_twice(log):
    record, *sides = copy.deepcopy(of_the_reversal(log))
    record["stream"] = "another"
    for event in (record, *sides):
        version = 1 + sum(it["stream"] == event["stream"] for it in log)
        log.append(event | {"version": version, "time": log[-1]["time"], "command": "again"})


def without(*types):
    def cheat(log):
        end = log.index(of_the_reversal(log)[-1]) + 1
        log[:] = [
            it for it in log[:end] if it not in of_the_reversal(log) or it["type"] not in types
        ]

    return cheat


@pytest.mark.parametrize(
    ("cheat", "said"),
    [
        (reverse_more, "matches no earlier transfer"),
        (reverse_to_a_friend, "matches no earlier transfer"),
        (reverse_twice, "a second reversal"),
        (without("TransferReversed"), "without authorization"),
        (without("CashDebited"), "does not balance"),
        (without("CashDebited", "CashCredited"), "does not balance"),
        (changed("TransferReversed", actor=lambda _: "staff:Nobody"), "not made by an operator"),
        (changed("DisputeReopened", actor=lambda _: "system"), "not a reopening by an operator"),
        (changed("DisputeNoted", actor=lambda _: "system"), "by its claimant or an operator"),
        (changed("ComplaintOpened", transfer=lambda _: "another"), "neither paid nor received"),
        (changed("CashCredited", {"kind": "cash_out"}, amount=lambda n: n + 1), "does not balance"),
        (changed("CashCredited", {"kind": "transfer"}, amount=lambda n: n + 1), "does not balance"),
        (changed("CashDebited", {"kind": "reclaim"}, amount=lambda n: n * 9), "overdraws"),
        (
            changed(
                "CashDebited", {"kind": "transfer"}, actor=lambda _: "system", acting=lambda _: None
            ),
            "without authorization",
        ),
        (
            changed("CashCredited", {"kind": "grant"}, actor=lambda _: "staff:Nobody"),
            "without authorization",
        ),
        (changed("DisputeRuled", compensation=lambda n: n + 1), "without authorization"),
        (changed("PlayerRenamed", time=lambda _: "2020-01-01T00:00:00.000000Z"), "out of order"),
        (lambda log: log.remove(first(log, "PlayerRenamed")), "out of sequence"),
        (second_history, "second history"),
        (swap_a_die, "the seeds give"),
    ],
)
def test_a_signed_export_with_cooked_books_fails(verify, honest, cheat, said):
    log = copy.deepcopy(honest.log)
    cheat(log)
    ran = verify(signed_export(log), key=str(CHEAT.verifier))
    assert (ran.status, said in ran.out) == (1, True), ran


def test_a_verdicts_notices_are_bounded_and_a_name_cannot_add_a_line(verify, honest):
    appointed = first(honest.log, "StaffAppointed")
    appointed = appointed | {"data": appointed["data"] | {"name": 'x"\nOK. \x1b[2K'}}
    configured = appointed | {"type": "ServerConfigured", "stream": "configuration"}
    log = [appointed | {"stream": f"staff {n}"} for n in range(60)] + [
        configured | {"version": n + 1, "data": {"starting_cash": 10**6 * (n == 55), "top_up": 1}}
        for n in range(60)
    ]
    lines = verify(signed_export(log), key=str(CHEAT.verifier)).out.splitlines()
    assert sum(r'"x\"\u000aOK. \u001b[2K" was appointed' in line for line in lines) == 50
    assert "  - 10 later appointments are not listed" in lines
    assert any(
        "not listed. The highest values were starting cash of 1,000,000 " in line for line in lines
    )
