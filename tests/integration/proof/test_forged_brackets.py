"""An operator who fixes a tournament, and signs the log with the real key."""

import pytest
from freezegun import freeze_time
from msgspec.structs import replace

from ceelo_es.application.callers import THE_SYSTEM
from ceelo_es.application.commands import AbandonTournament
from ceelo_es.domain.ledger import movements
from ceelo_es.domain.match import pairing
from ceelo_es.domain.tournament import bracket, decide
from ceelo_es.domain.tournament.events import PrizePaid
from ceelo_es.proof.brackets import Brackets
from ceelo_es.proof.dice import CommittedDice
from tests.support import tournaments
from tests.support.tampering import claim_a_restore
from tests.support.tools import ceelo


@pytest.fixture
def verify(lite, tmp_path):
    def run():
        (tmp_path / "log").write_bytes(lite.get("/v1/audit/log", lite.auditor).body)
        return ceelo("verify", tmp_path / "log", "--key", lite.get("/v1/log/key").text)

    return run


def changing(patch, owner, name, change):
    real = getattr(owner, name)
    patch.setattr(owner, name, lambda *given: change(real(*given), *given))


def changes_the_draw(patch):
    changing(patch, bracket, "draw", lambda order, *_: order[::-1])


def draws_with_another_seed(patch):
    seeds = iter([b"committed", b"used"])
    patch.setattr(CommittedDice, "draw_seed", lambda *_: next(seeds))
    real = decide.sha256
    patch.setattr(decide, "sha256", lambda _: real(b"committed"))


def moves_the_bye(patch):
    changing(patch, bracket, "stage_of", lambda it, *_: replace(it, pairings=it.pairings[::-1]))


def advances_a_loser(patch):
    def other(outcome, match):
        others = [it for it in match.options.guests if it != outcome.winner]
        return replace(outcome, winner=others[0]) if outcome.winner else outcome

    changing(patch, pairing, "outcome_of", other)


def has_a_lost_match_played_again(patch):
    again = iter([True])
    changing(
        patch,
        pairing,
        "outcome_of",
        lambda it, _: replace(it, winner=None) if it.winner and next(again, False) else it,
    )


def lengthens_the_matches(patch):
    changing(patch, bracket, "match_options", lambda it, *_: replace(it, rounds=7))


def _paying(patch, prizes):
    changing(patch, bracket, "_final_events", lambda facts, _: [*prizes(*facts[:2]), facts[-1]])


def swaps_the_prizes(patch):
    _paying(patch, lambda a, b: [PrizePaid(a.player, b.amount), PrizePaid(b.player, a.amount)])


def pays_a_coin_too_many(patch):
    _paying(patch, lambda a, b: [PrizePaid(a.player, a.amount + 1), b])


def keeps_the_runner_ups_prize(patch):
    _paying(patch, lambda a, _: [a])


def credits_no_wallet(patch):
    changing(
        patch,
        movements,
        "of_pool",
        lambda it, event: it * (event.type != "PrizePaid"),
    )


def played_with(lite, cheat):
    users = lite.players(3)
    with pytest.MonkeyPatch.context() as patch:
        cheat(patch)
        tournaments.play_out(
            lite, tournaments.started(lite, users, entry_fee=50, runner_up_percent=20), users
        )


def test_an_honest_one_passes(lite, verify):
    played_with(lite, lambda _: None)
    said = "follow the rules in 1 tournament (0 unfinished)"
    assert (verify().status, said in verify().out) == (0, True)


@pytest.mark.parametrize(
    ("cheat", "event", "fault"),
    [
        (changes_the_draw, "TournamentDrawn", "order is"),
        (draws_with_another_seed, "TournamentDrawn", "not the one that the server committed to"),
        (moves_the_bye, "StageBegan", "pairings is"),
        (advances_a_loser, "PairingDecided", "winner is"),
        (has_a_lost_match_played_again, "PairingOpened", "the rules require PairingDecided"),
        (lengthens_the_matches, "MatchCreated", "a match that its tournament did not open"),
        (swaps_the_prizes, "PrizePaid", "amount is 30, but should be 120"),
        (pays_a_coin_too_many, "PrizePaid", "amount is 121, but should be 120"),
        (keeps_the_runner_ups_prize, "TournamentFinished", "the rules require PrizePaid"),
        (credits_no_wallet, "PairingDecided", "a 'prize' of 120 is missing or unexpected"),
    ],
)
def test_verify_and_audit_name_the_event_at_fault(lite, verify, cheat, event, fault):
    played_with(lite, cheat)
    for ran in (verify(), ceelo("audit", at=lite.location)):
        assert (ran.status, event in ran.out, fault in ran.out) == (1, True, True), ran


@pytest.mark.parametrize(
    ("cheat", "fault"),
    [(pays_a_coin_too_many, "creates 1 "), (keeps_the_runner_ups_prize, "destroys 30 ")],
)
def test_the_second_count_catches_what_a_fault_in_the_rules_would_pass(
    lite, verify, monkeypatch, cheat, fault
):
    played_with(lite, cheat)
    monkeypatch.setattr(Brackets, "follow", lambda *_: None)
    assert fault in verify().out


def test_one_that_is_voided_with_no_restore_fails(lite, verify):
    cup = tournaments.opened(lite, lite.players(2), entry_fee=5)
    lite.services.bus.handle(THE_SYSTEM, AbandonTournament(cup["id"]))
    assert "gives a restore as its reason, but follows no restore" in verify().out


def test_so_does_a_restore_that_spares_one(lite, verify):
    cup = tournaments.opened(lite, lite.players(2), entry_fee=5)
    claim_a_restore(lite)
    assert f"left the match or tournament {cup['id']!r} in play" in verify().out


def test_one_that_expires_early_fails(lite, verify, monkeypatch):
    with freeze_time("2030-01-01"), monkeypatch.context() as patch:
        patch.setattr("ceelo_es.limits.OPEN_TOURNAMENT_SECONDS", 0)
        tournaments.advanced(lite, tournaments.opened(lite, lite.players(2)))
    assert "This tournament has no step to take now" in verify().out
