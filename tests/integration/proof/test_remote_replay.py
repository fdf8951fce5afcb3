"""`ceelo replay --url` prints what the store would, and survives a server that lies."""

import io
import json
import sys
import unicodedata

import pytest

from ceelo_es import limits
from ceelo_es.bounded_http import Bounds
from ceelo_es.cli import light
from ceelo_es.proof import remote_replay
from tests.support import tampering
from tests.support.stub_server import BROKEN, HUGE, MALFORMED, SLOW, passing_to, reply
from tests.support.tools import ceelo

NO_MATCH = "00000000-0000-7000-8000-000000000000"
CONTROLS = "\x1b[2J\r\n\x07\x9b\u202e\u2028\u2068"


@pytest.fixture(autouse=True)
def _no_token(monkeypatch):
    monkeypatch.delenv("CEELO_TOKEN", raising=False)


def both_ways(api, id, *flags):
    """Returns the result, which must be the same from the server as from the store."""
    remote = ceelo("replay", id, "--url", api.url, *flags)
    assert remote == ceelo("replay", id, *flags, at=api.location)
    return remote


def has_controls(text):
    return any(unicodedata.category(it) in ("Cc", "Cf", "Zl") for it in text.replace("\n", ""))


@pytest.fixture
def liar(lite, stub_server):
    """Replays a sealed match through a proxy that edits the server's response."""
    match = lite.play(lite.players(2), stake=10, sealed=True)

    def replay(change, *flags):
        def edit(path, body):
            served = json.loads(body)
            if path.endswith("/replay"):
                change(served)
            return json.dumps(served).encode()

        return ceelo(
            "replay", match["id"], "--url", stub_server(passing_to(lite, edit)).url, *flags
        )

    return replay


@pytest.mark.long
@pytest.mark.parametrize("everything", ["sqlite"], indirect=True)
def test_every_kind_of_match_reads_the_same(everything, monkeypatch):
    api = everything.api
    monkeypatch.setenv("CEELO_TOKEN", api.auditor.token)
    matches = api.all("/v1/matches", api.auditor)
    assert {it["status"] for it in matches} == {"open", "playing", "finished", "cancelled"}
    for match in matches:
        for flags in ([], ["--json"], ["--round", 0], ["--round", match["round"], "--json"]):
            assert both_ways(api, match["id"], *flags).status == 0


def test_a_right_to_left_name_and_a_round_that_has_not_begun_read_the_same(lite):
    match = lite.play([lite.register("שרה"), lite.register()], sealed=True)
    assert "\u2068שרה\u2069" in both_ways(lite, match["id"].upper()).out
    assert both_ways(lite, match["id"], "--round", 4).status == 2


@pytest.mark.parametrize(
    "fault", ["an outcome", "a missing event", "a missing seat", "an unreadable event"]
)
def test_a_damaged_match_fails_the_same(lite, open_api, fault):
    match = lite.play(lite.players(2), stake=10)
    event = tampering.flip_outcome(tampering.log_of(lite.store))
    if fault == "a missing event":
        tampering.delete(lite.store, event)
    elif fault == "a missing seat":
        tampering.delete(lite.store, tampering.first(tampering.log_of(lite.store), "PlayerSeated"))
    else:
        tampering.overwrite(lite.store, event | ({} if fault == "an outcome" else {"data": 1}))
    restarted = open_api(lite.location)  # The first server has the honest state in its cache.
    for api in (lite, restarted):
        assert both_ways(api, match["id"]).status == 1


def test_a_private_match_needs_a_token_from_the_environment(lite, monkeypatch):
    users, stranger = lite.players(2), lite.register()
    id = lite.play(users, private=True)["id"]
    for token, said in (
        ("", "set CEELO_TOKEN"),
        (stranger.token, "set CEELO_TOKEN"),
        (f"{stranger.token}0", "refuses the token"),
        (f"{stranger.token} 0", "not a token"),
    ):
        monkeypatch.setenv("CEELO_TOKEN", token)
        ran = ceelo("replay", id, "--url", lite.url)
        assert (ran.status, ran.out) == (2, "")
        assert (said in ran.err, stranger.token in ran.err) == (True, False)
    monkeypatch.setenv("CEELO_TOKEN", f"{users[1].token}\r\n")
    assert both_ways(lite, id).status == 0


def test_no_variable_chooses_between_the_store_and_a_server(lite, stub_server, monkeypatch):
    id, asked = lite.play(lite.players(2))["id"], []
    monkeypatch.setenv("CEELO_URL", stub_server(asked.append).url)
    assert (ceelo("replay", id, at=lite.location).status, asked) == (0, [])
    monkeypatch.setenv("CEELO_DATA", "nowhere")
    assert ceelo("replay", id, "--url", lite.url).status == 0
    assert "not both" in ceelo("replay", id, "--url", lite.url, at=lite.location).err
    assert "a scheme and a host" in ceelo("replay", id, "--url", "").err
    assert "without its final /v1" in ceelo("replay", id, "--url", f"{lite.url}/v1").err


def test_json_is_utf_8_whatever_the_terminals_encoding(lite, monkeypatch):
    id = lite.play([lite.register("Zoë"), lite.register()])["id"]
    monkeypatch.setattr(sys, "stdout", out := io.TextIOWrapper(io.BytesIO(), "cp1251"))
    with pytest.raises(SystemExit, match="0"):
        light.main(["replay", id, "--url", lite.url, "--json"])
    assert json.loads(out.buffer.getvalue())["match"]["seats"][0]["name"] == "Zoë"


def test_the_light_install_asks_for_a_url(capsys):
    with pytest.raises(SystemExit, match="2"):
        light.main(["replay", NO_MATCH])
    assert "with --url" in capsys.readouterr().err


def test_the_servers_word_does_not_verify_a_match(liar):
    def forge(served):
        tampering.flip_outcome([step["event"] for step in served["steps"]])

    ran = liar(forge)
    assert (ran.status, "NOT VERIFIED:\n  ContestSettled" in ran.out) == (1, True)
    ran = liar(forge, "--json")
    assert (ran.status, json.loads(ran.out)["verified"]) == (1, False)
    assert liar(lambda served: served["steps"].pop(0)).status == 1
    assert liar(lambda served: served["steps"].clear()).status == 2
    assert liar(lambda served: served["steps"][0]["event"].update(stream=NO_MATCH)).status == 2


@pytest.mark.long
def test_no_text_from_the_server_controls_the_terminal(liar, stub_server):
    finding = {"stream": CONTROLS, "version": 1, "type": CONTROLS, "detail": CONTROLS}
    changes = [
        lambda served: served["steps"][1].update(says=CONTROLS),
        lambda served: served["steps"][1].update(says=f"\u2068{CONTROLS}"),
        lambda served: served["match"]["seats"][0].update(name=CONTROLS),
        lambda served: served.update(findings=[finding]),
        lambda served: served["steps"][0]["event"]["data"].update(rules=CONTROLS),
        lambda served: served["steps"][1]["event"]["data"].update(player=CONTROLS),
        *(
            lambda served, name=name: served["steps"][1]["event"].update({name: CONTROLS})
            for name in ("type", "time", "actor")
        ),
    ]
    for change in changes:
        for flags in ([], ["--json"]):
            ran = liar(change, *flags)
            assert not has_controls(ran.out + ran.err)
            assert "Traceback" not in ran.err
    assert json.loads(liar(changes[0], "--json").out)["steps"][1]["says"] == CONTROLS
    assert liar(changes[0]).out.count("\n") == liar(lambda served: None).out.count("\n")

    for status, code in ((404, CONTROLS), (503, "log_damaged")):
        problem = json.dumps({"code": code, "detail": CONTROLS}).encode()
        server = stub_server(lambda request, answer=(status, problem): reply(request, *answer))
        ran = ceelo("replay", NO_MATCH, "--url", server.url)
        assert (has_controls(ran.out + ran.err), "[2J" in ran.out + ran.err) == (False, True)


@pytest.mark.long
def test_a_response_is_bounded_in_time_and_size(stub_server, monkeypatch):
    def error_from(answer):
        ran = ceelo("replay", NO_MATCH, "--url", stub_server(answer).url)
        assert (ran.status, ran.out, has_controls(ran.err)) == (2, "", False)
        assert "Traceback" not in ran.err
        return ran.err

    for answer in (*MALFORMED.values(), *BROKEN.values()):
        error_from(answer)
    for answer in HUGE.values():
        assert f"over {limits.REPLAY_BYTES:,} bytes" in error_from(answer)
    many = b"[%s]" % b",".join([b"{}"] * limits.BUNDLE_VALUES)
    assert "values" in error_from(lambda request: reply(request, 200, many))
    monkeypatch.setattr(remote_replay, "_REPLAY_BOUNDS", Bounds(0.2, limits.REPLAY_BYTES))
    for answer in SLOW.values():
        assert "timed out" in error_from(answer)
