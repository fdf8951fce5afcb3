"""Getting checkpoints cosigned, a step at a time, by witnesses over real HTTP."""

import json
import logging
import re

import pytest
from freezegun import freeze_time

from ceelo_es import limits
from ceelo_es.store.location import Location
from ceelo_es.tlog.notes import Signer
from ceelo_es.tlog.policy_file import read_policy
from tests.support import stub_server as ways
from tests.support import witness as independent
from tests.support.forks import copy_of, key_of, saved, size_of
from tests.support.stub_server import passing_to, reply
from tests.support.tools import ceelo
from tests.support.witness import Witness, policy_text

WITNESSED = "/v1/log/checkpoint?witnessed=true"


class Site:
    """A log with three witnesses, and a quorum of two."""

    def __init__(self, open_api, location, witnesses, time):
        self.witnesses, self.time, self._open_api = witnesses, time, open_api
        self.folder = location.data.parent
        self.policy = self.folder / "policy"
        self.policy.write_text(policy_text(witnesses, 2))
        self.api = self.open(location)
        self.policy.write_text(policy_text(witnesses, 2, key_of(self.api)))
        for witness in witnesses:
            witness.trust(key_of(self.api))
        self.api.register()

    def open(self, location, **settings):
        return self._open_api(location, policy=read_policy(self.policy), **settings)

    def tick(self, api=None, only=(0, 1, 2), times=1):
        """As the server's threads would, once any pause is over. Gives the statuses."""
        api = api or self.api
        for _ in range(times):
            self.time.tick(10)
            api.services.notary.tick()
            for number in only:
                api.services.witnesses.clients[number].tick()
        return [it["status"] for it in api.get("/healthz").ok()["witnesses"]]

    def witnessed_size(self, api=None):
        return int((api or self.api).get(WITNESSED).text.split("\n")[1])


@pytest.fixture
def open_site(open_api, witnesses):
    with freeze_time("2030-01-01", tick=True) as time:
        yield lambda location: Site(open_api, location, witnesses, time)


@pytest.fixture
def site(open_site, tmp_path):
    return open_site(Location(tmp_path / "data"))


def test_the_tests_witness_shares_no_code_and_gives_each_status():
    for module in (independent, ways):
        with open(module.__file__) as source:
            assert not re.search(r"^\s*(from|import) (ceelo_es|api|proj)", source.read(), re.M)
    log, witness = Signer("log", bytes(32)), Witness("w")
    one, two = independent.sha256(b"\0a"), independent.sha256(b"\0b")
    first, both = log.sign(1, one).text, log.sign(2, independent.sha256(b"\1", one, two)).text

    def status(old, note, *proof):
        lines = "".join(f"{independent.b64(it)}\n" for it in proof)
        return witness.add_checkpoint(f"old {old}\n{lines}\n{note}".encode())[0]

    assert status(0, first) == 404
    witness.trust(str(log.verifier))
    assert status(0, Signer("log", b"x" * 32).sign(1, one).text) == 403
    assert status(0, first.replace("\n1\n", "\n3\n")) == 403
    assert [status(2, first), status("01", first)] == [400, 400]
    assert [status(0, first, one), status(0, log.sign(0, one).text)] == [422, 422]
    assert [status(0, first), status(0, both), status(1, first)] == [200, 409, 200]
    assert [status(1, log.sign(1, two).text), status(1, both, one)] == [422, 422]
    assert status(1, both, two) == 200


def test_two_of_three_are_enough_and_one_is_not(open_site, location):
    site = open_site(location)
    api, (_, second, third) = site.api, site.witnesses
    assert api.get(WITNESSED).refusal == (503, "not_witnessed")
    third.server.stop()
    users, auditor = api.players(2), api.auditor
    match = api.play(users)
    assert site.tick() == ["ok", "ok", "down"]
    paths = (f"/v1/matches/{match['id']}/bundle", "/v1/audit/log")
    for path in paths:
        for query, status in (("", 1), ("?witnessed=true", 0)):
            file = saved(api, path + query, site.folder / "file", auditor)
            ran = ceelo("verify", file, "--policy", site.policy)
            assert (ran.status, "is cosigned by 'w1', 'w2'" in ran.out) == (status, not status)
    assert ceelo("report", "ledger", file, "--policy", site.policy).status == 0
    assert "cosigned by 'w1', 'w2'" in ceelo("audit", "--policy", site.policy, at=location).out
    said = ceelo("replay", match["id"], at=location).out
    assert "cosigned by 'witness.example/w1', 'witness.example/w2'" in said
    assert ceelo("replay", match["id"], "--url", api.url).out == said

    second.server.stop()
    size, later = size_of(api), api.play(users)
    assert site.tick(times=2) == ["ok", "down", "down"]
    refused = api.get(f"/v1/matches/{later['id']}/bundle?witnessed=true")
    assert (refused.refusal, refused.headers["Retry-After"]) == ((503, "not_witnessed"), "2")
    assert api.get(f"/v1/audit/log?witnessed=true&from={size + 1}", auditor).status == 503
    assert api.get(f"{paths[0]}?witnessed=true").status == 200
    for it, cosigned in ((match, [True, True, False]), (later, [True, False, False])):
        shown = api.get(f"/v1/matches/{it['id']}/witnesses").ok()
        assert [row["cosigned"] for row in shown["witnesses"]] == cosigned
        assert shown["witnessed"] == cosigned[1]
    shown = api.get("/v1/log/witnesses").ok()
    assert (shown["size"], shown["witnessed_size"]) == (size_of(api), size)
    assert [row["size"] for row in shown["witnesses"]] == [size_of(api), size, 0]

    third.server.start()
    assert site.tick() == ["ok", "down", "ok"]
    assert api.get(f"/v1/matches/{later['id']}/bundle?witnessed=true").status == 200


def test_a_quorum_meets_though_the_log_grows_between_any_two_requests(site):
    site.witnesses[2].server.stop()
    sizes = []
    for turn in (0, 2, 0, 0, 1) * 4:  # the second is three times as slow
        site.api.register()
        site.tick(only=[turn])
        if turn == 1:
            sizes.append(site.witnessed_size())
    assert sizes == sorted(set(sizes))


def test_few_are_kept_and_always_those_of_the_last_quorum(site, monkeypatch):
    monkeypatch.setattr("ceelo_es.store.cosignatures._MAX_WAITING", 16)
    site.tick()
    site.api.register()
    site.tick()
    size = size_of(site.api)
    for witness in site.witnesses[1:]:
        witness.server.stop()
    for _ in range(25):
        site.api.register()
        site.tick()
    assert site.witnessed_size() == size
    assert site.api.store.db.value("SELECT COUNT(*) FROM cosignatures") == 16 + 3


def test_a_quorum_meets_though_its_slow_witness_had_been_given_up(site):
    _, slow, absent = site.witnesses
    absent.server.stop()
    slow.instead = lambda request: reply(request, 429)
    assert site.tick() == ["ok", "down", "down"]

    def late(request):
        for _ in range(40):  # as many as 20 s can bring
            site.api.register()
            site.api.services.notary.tick()
            site.api.services.witnesses.clients[0].tick()
        reply(request, *slow.add_checkpoint(request.body))

    slow.instead = late
    site.tick(only=[1])
    assert site.witnessed_size() == 2


def test_an_idle_log_asks_nothing_more(site):
    site.tick(times=5)
    assert [it.answers for it in site.witnesses] == [{200: 1}] * 3


def test_two_servers_share_the_work(open_site, location):
    site = open_site(location)
    servers = site.api, site.open(location)
    for api in servers:
        site.tick(api)
    for turn in range(6):
        servers[0].register()
        for api in servers[:: 1 if turn % 2 else -1]:
            assert site.tick(api) == ["ok"] * 3
            assert site.witnessed_size(api) == size_of(api)
    assert [it.answers for it in site.witnesses] == [{200: 2 + 6}] * 3


def test_cosignatures_survive_a_restart_and_a_backup(open_site, location):
    site = open_site(location)
    site.tick()
    note = site.api.get(WITNESSED).text
    assert note.count("— ") == 4
    for place in (location, copy_of(site.api)):
        assert site.open(place).get(WITNESSED).text == note
    renewed = site.open(copy_of(site.api, "renewed", resume=False))
    assert renewed.get(WITNESSED).refusal == (503, "not_witnessed")
    assert site.tick(renewed) == ["refused"] * 3
    for witness in site.witnesses:
        witness.trust(key_of(renewed))
    assert site.tick(renewed) == ["ok"] * 3


def test_a_fork_is_first_behind_and_then_an_alarm(site, caplog):
    site.tick()
    size, fork = size_of(site.api), site.open(copy_of(site.api))
    site.api.players(3)
    site.tick()
    assert site.tick(fork, times=2) == ["ahead"] * 3
    fork.players(5)
    assert site.tick(fork, times=2) == ["inconsistent"] * 3
    site.witnesses[0].server.stop()
    assert site.tick(fork) == ["inconsistent"] * 3
    alarms = [it for it in caplog.records if it.getMessage().startswith("ALARM: the witness 'w")]
    assert [it.levelno for it in alarms] == [logging.ERROR] * 3
    assert site.witnessed_size(fork) == size
    assert fork.get("/healthz").ok()["signing"]
    assert (
        "10 later events have no quorum"
        in ceelo("audit", "--policy", site.policy, at=fork.location).out
    )


@pytest.mark.parametrize("says_its_size", [False, True])
def test_a_409_for_a_fork_of_the_same_size_is_an_alarm(site, caplog, says_its_size):
    fork, witness = site.open(copy_of(site.api)), site.witnesses[0]
    site.api.register(), fork.register()
    assert site.tick() == ["ok"] * 3

    def answers_409(request):
        status, body = witness.add_checkpoint(request.body)
        if status == 422:
            status, body = 409, b"%d\n" % size_of(site.api) * says_its_size
        reply(request, status, body)

    witness.instead = answers_409
    assert site.tick(fork, only=[0])[0] == "inconsistent"
    assert "ALARM: the witness 'w1'" in caplog.text


@pytest.mark.parametrize(("interval", "requests"), [(limits.WITNESS_INTERVAL_SECONDS, 20), (30, 2)])
def test_all_servers_together_keep_the_interval(open_api, location, witnesses, interval, requests):
    with freeze_time("2030-01-01") as time:
        site = Site(open_api, location, witnesses, time)
        servers = [site.open(location, witness_interval=interval) for _ in range(2)]
        for _ in range(60):
            site.api.register()
            for server in servers:
                server.services.notary.tick()
                for client in server.services.witnesses.clients:
                    client.tick()
            time.tick(1)
        assert witnesses[0].answers == {200: requests}
        # A new process does not ask early either, though it wants to learn of a fork.
        time.tick(-0.5)
        site.open(location, witness_interval=interval).services.witnesses.clients[0].tick()
        assert witnesses[0].answers.total() == requests


@pytest.mark.parametrize(("header", "seconds"), [("300", 300), ("9" * 18, 86_400)])
def test_every_server_waits_for_a_witnesss_retry_after(site, header, seconds):
    asked, other = [], site.open(site.api.location)
    site.witnesses[0].instead = lambda it: (
        asked.append(1),
        reply(it, 429, b"", {"Retry-After": header}),
    )
    assert site.tick(only=[0])[0] == "down"
    site.time.tick(seconds - 50)
    site.tick(only=[0]), site.tick(other, only=[0])
    assert len(asked) == 1
    site.witnesses[0].instead = None
    assert site.tick(only=[0], times=4)[0] == "ok"


def test_witnesses_hold_a_rotated_key_to_the_same_history(site):
    fork = site.open(copy_of(site.api))
    match = site.api.play(site.api.players(2))
    assert site.tick() == ["ok"] * 3
    for api in (site.api, fork):
        assert ceelo("keys", "rotate", "signing", at=api.location).status == 0
    assert site.tick() == ["refused"] * 3
    assert site.api.get(WITNESSED).refusal == (503, "not_witnessed")
    for witness in site.witnesses:
        witness.logs.clear()
        witness.trust(key_of(site.api)), witness.trust(key_of(fork))
    assert site.tick() == ["ok"] * 3
    file = saved(site.api, f"/v1/matches/{match['id']}/bundle?witnessed=true", site.folder / "b")
    assert ceelo("verify", file, "--policy", site.policy).status == 0
    assert ceelo("audit", "--policy", site.policy, at=site.api.location).status == 0
    fork.players(size_of(site.api))
    assert site.tick(fork, times=2) == ["inconsistent"] * 3


def test_a_lost_reply_and_a_witness_that_forgot(site):
    first, second, _ = site.witnesses
    site.tick()
    site.api.register()
    first.instead = lambda request: first.add_checkpoint(request.body)
    assert site.tick() == ["down", "ok", "ok"]
    site.api.register()
    first.instead, second.latest = None, {}
    assert site.tick(times=2) == ["ok"] * 3
    assert (first.answers[409], second.answers[409]) == (1, 1)
    assert site.api.get(WITNESSED).text.count("— ") == 4


def test_whatever_a_witness_answers_has_a_status_and_is_not_kept(site, monkeypatch, caplog):
    first = site.witnesses[0]
    body = site.api.services.notary.checkpoint().body

    def saying(status, text=""):
        return lambda request: reply(request, status, text.encode())

    cases = [
        *(
            (answer, "wrong")
            for name, answer in (ways.HUGE | ways.MALFORMED).items()
            if "422" not in name
        ),
        *((answer, "down") for answer in (*ways.BROKEN.values(), saying(429))),
        *((saying(status), "refused") for status in (400, 403, 404)),
        (saying(200, first.cosign("another\n")), "wrong"),
        (saying(200, first.cosign(body, seconds=0)), "wrong"),
        (saying(200, site.witnesses[1].cosign(body)), "wrong"),
        (saying(409, f"{2**63}\n"), "ahead"),
        (saying(409, "many\n"), "wrong"),
        (saying(409, "1\n"), "wrong"),
        *((answer, "slow") for answer in ways.SLOW.values()),
    ]
    for first.instead, status in cases:
        if status == "slow":
            monkeypatch.setattr(limits, "WITNESS_SECONDS", 0.2)
        site.api.services.witnesses.clients[0].status = "waiting"
        assert site.tick(only=[0], times=1 if status == "slow" else 4)[0] == status
    assert site.api.store.db.value("SELECT COUNT(*) FROM cosignatures") == 0
    assert "\x1b" not in "".join(caplog.messages)


def test_a_monitor_under_a_policy(site, stub_server):
    api, state = site.api, site.folder / "state"
    server, token = stub_server(passing_to(api)), api.auditor.token

    def monitor():
        return ceelo(
            "monitor", server.url, "--policy", site.policy, "--state", state, "--token", token
        )

    assert (monitor().status, "not_witnessed" in monitor().err) == (2, True)
    site.tick()
    api.register()
    assert "2 later events extend that checkpoint, and wait for the quorum" in monitor().out
    fork = site.open(copy_of(api))
    api.register()
    site.tick()
    assert monitor().status == 0
    assert ceelo("verify", state / "log.jsonl", "--policy", site.policy).status == 0

    def without_cosignatures(path, body):
        return re.sub("— witness.*\n", "", body.decode()).encode() if "checkpoint" in path else body

    server.answer = passing_to(api, without_cosignatures)
    assert (monitor().status, "lacks the policy's quorum" in monitor().err) == (2, True)
    fork.players(3)
    site.tick(fork)
    server.answer = passing_to(fork)
    assert (monitor().status, "two histories" in monitor().out) == (1, True)
    # The fork has no quorum, and is proved all the same.
    files = list(state.glob("evidence/fork-*/*.checkpoint"))
    assert ceelo("compare", *files, "--policy", site.policy).status == 1


def test_a_server_with_no_witnesses_says_so(lite, tmp_path):
    assert lite.get(WITNESSED).refusal == (409, "no_witnesses")
    assert lite.get("/healthz").ok()["witnesses"] == []
    assert lite.get("/v1/log/witnesses").ok()["witnessed_size"] is None
    (tmp_path / "policy").write_text(policy_text([Witness("w")], 1))
    ran = ceelo("audit", "--policy", tmp_path / "policy", at=lite.location)
    assert (ran.status, "none of its checkpoints has the policy's quorum" in ran.out) == (1, True)
    assert json.loads(lite.get("/healthz").body)["signing"]


@pytest.mark.parametrize(
    ("url", "said"),
    [("", "too few of its witnesses have a URL"), ("w.example", "needs a URL like")],
)
def test_serve_refuses_a_policy_that_it_cannot_follow(tmp_path, url, said):
    (tmp_path / "policy").write_text(f"witness w {Witness('w').key} {url}\nquorum w\n")
    ran = ceelo("serve", "--policy", tmp_path / "policy", "--data", tmp_path / "data")
    assert (ran.status, said in ran.err, (tmp_path / "data").exists()) == (2, True, False)
