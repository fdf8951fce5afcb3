"""The one way in, with no HTTP before it."""

import queue

import pytest

from api.http import parsing
from api.schemas import serializers
from ceelo_es.application import commands as c
from ceelo_es.application.bus import CommandGroup, Envelope
from ceelo_es.application.callers import NOBODY, THE_CLOCK, as_player
from ceelo_es.application.group_commit import GroupCommit, Job
from ceelo_es.application.handlers.registry import HANDLERS
from ceelo_es.domain.events import EventMetadata
from ceelo_es.domain.match.commands import Abandon, Join, Leave, Start
from ceelo_es.domain.match.decide import create, decide
from ceelo_es.errors import CeeloError
from ceelo_es.proof.dice import CommittedDice
from ceelo_es.proof.referee import Referee
from ceelo_es.store.location import Location
from ceelo_es.store.writer import Transaction
from tests.support.given import MATCH, A, B, given, ny, table
from tests.support.seeding import seed_randomness

NOON = "2026-12-25T12:00:00.000000Z"


def refusal(bus, caller, command):
    with pytest.raises(CeeloError) as refused:
        bus.handle(caller, command)
    return refused.value.code


def test_every_command_has_a_handler():
    declared = {it for it in vars(c).values() if isinstance(it, type) and issubclass(it, c.Command)}
    assert declared - HANDLERS.keys() == {c.Command, c.OnMatch, c.OpenDispute}


def test_who_may_do_what_is_decided_behind_the_routes(lite):
    ada, ben = lite.players(2)
    bus, match = lite.services.bus, lite.create(ben, private=True)["id"]
    player, auditor = as_player(ada.id), bus.identify(lite.auditor.token)
    for caller, command, code in [
        (NOBODY, c.TopUp(), "token_required"),
        (player, c.Grant(ada.id, 1, "m"), "wrong_role"),
        (auditor, c.Grant(ada.id, 1, "m"), "wrong_role"),
        (player, c.Appoint("Ada", "operator"), "wrong_role"),
        (player, c.ActOnDeadline(match), "wrong_role"),
        (THE_CLOCK, c.AbandonMatch(match), "wrong_role"),
        (player, c.ReplaceToken(ben.id), "not_yours"),
        (player, c.DisputeMatch(match, 1, reason="r", claimant=ben.id), "not_yours"),
        (player, c.Play(Leave(ben.id), match=match), "not_yours"),
        (player, c.Play(Join(ada.id), match=match), "not_found"),
    ]:
        assert refusal(bus, caller, command) == code, command


def test_a_token_that_memory_still_knows_does_nothing_once_it_is_replaced(api, open_api):
    ada, ben = api.players(2)
    bus, olu = api.services.bus, api.operator
    bus.identify(olu.token)
    open_api(api.location).post(f"/v1/players/{ada.id}/token", olu).ok()
    api.revoke(olu.id)
    for user, command in ((ada, c.Transfer(ben.id, 1)), (olu, c.Grant(ben.id, 1, "m"))):
        remembered = bus.identify_from_cache(user.token)
        assert (remembered.id, remembered.ended_by) == (user.id, None)
        assert refusal(bus, remembered, command) == "invalid_token"


def test_commands_that_wait_share_a_commit_in_turns_and_can_be_withdrawn(lite):
    ada, ben = lite.players(2)
    commits = queue.Queue()
    group_commit = GroupCommit(lite.services.bus, commits.put)
    jobs = [Job([Envelope(as_player(ada.id), c.Transfer(ben.id, 4_000))], n) for n in range(4)]
    jobs.append(Job([Envelope(as_player(ben.id), c.Transfer(ada.id, 1))], "Ben's"))
    with lite.store.db.write():
        for job in jobs:
            group_commit.submit(job)
        assert group_commit.withdraw(jobs[1])
    outcomes = commits.get(timeout=30)
    assert list(outcomes) == [0, "Ben's", 2, 3]
    assert [n for n, [outcome] in outcomes.items() if isinstance(outcome, Exception)] == [3]
    assert (lite.balance(ben), group_commit.withdraw(jobs[0])) == (17_999, False)


def test_a_group_prefetches_once_and_what_it_leaves_keeps_its_turn(lite, monkeypatch):
    ada, ben = lite.players(2)
    commits, prefetched = queue.Queue(), []
    group_commit = GroupCommit(lite.services.bus, commits.put)
    payments = [(ada, ben, "a1"), (ada, ben, "a2"), (ada, ben, "a3"), (ben, ada, "b1")]
    jobs = [Job([Envelope(as_player(a.id), c.Transfer(b.id, 1))], it) for a, b, it in payments]

    def prefetch(_, envelopes):
        prefetched.append(len(envelopes))
        group_commit.withdraw(jobs[1])

    monkeypatch.setattr(CommandGroup, "prefetch", prefetch)
    monkeypatch.setattr(CommandGroup, "is_full", property(lambda it: it._transaction.size > 0))
    with lite.store.db.write():
        for job in jobs:
            group_commit.submit(job)
    assert [list(commits.get(timeout=30)) for _ in range(3)] == [["a1"], ["b1"], ["a3"]]
    assert prefetched == [4, 2, 1]


def test_a_long_job_gets_only_the_places_in_a_commit_that_others_leave(lite):
    ada, ben = lite.players(2)
    commits = queue.Queue()
    group_commit = GroupCommit(lite.services.bus, commits.put)
    with lite.store.db.write():
        group_commit.submit(Job([Envelope(as_player(ada.id), c.Transfer(ben.id, 1))] * 64, "long"))
        group_commit.submit(Job([Envelope(as_player(ben.id), c.Transfer(ada.id, 1))] * 2, "short"))
    assert {job: len(it) for job, it in commits.get(timeout=30).items()} == {"long": 62, "short": 2}


def test_the_referee_follows_a_table_that_the_system_opened_with_no_seat_taken():
    dice, (created, *_) = CommittedDice(bytes(32)), table("ny", 1)
    created = type(created)("ny", created.options, dice.commitment(MATCH, 3), 1, 1, "key")
    match, steps = create(MATCH, created, None, dice, EventMetadata("0", NOON, "system"))
    assert match.seats == ()
    commands = ((Join(A), A), (Join(B), B), (Start(A), A), (Abandon(), "system"))
    for number, (command, actor) in enumerate(commands, 1):
        match, more = decide(match, command, dice, EventMetadata(str(number), NOON, actor))
        steps += more
    referee = Referee()
    referee.review(event for _, event in steps)
    assert (referee.findings, referee.match) == ([], match)


def test_the_system_cancels_only_for_a_reason_of_its_own():
    given(ny()).when(Abandon("expired")).refused("no_move")


def test_one_seed_gives_the_same_ids_and_dice_and_another_gives_others(
    open_api, tmp_path, monkeypatch
):
    def play(seed, folder):
        seed_randomness(seed, monkeypatch.setattr)
        api = open_api(Location(tmp_path / folder))
        match = api.play(api.players(3), rounds=7)
        return [(it["command"], it["data"]) for it in api.all(f"/v1/matches/{match['id']}/events")]

    assert play("one", "a") == play("one", "b") != play("two", "c")


def test_nothing_is_parsed_or_rendered_under_the_write_lock(lite, monkeypatch):
    ada, locked = lite.register(), {}

    def watch(owner, name):
        work = getattr(owner, name)

        def watched(*arguments):
            locked[name] = lite.store.db._write_lock.locked()
            return work(*arguments)

        monkeypatch.setattr(owner, name, watched)

    for owner, name in ((parsing, "load_body"), (Transaction, "save"), (serializers, "state")):
        watch(owner, name)
    lite.create(ada)
    assert locked == {"load_body": False, "save": True, "state": False}
