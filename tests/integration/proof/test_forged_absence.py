"""A server that breaks the rules on absence, suspension or cancellation, and signs the log."""

import pytest
from freezegun import freeze_time

from ceelo_es.application import commands as c
from ceelo_es.application.callers import Caller
from ceelo_es.application.handlers import matches, rematches, sanctions
from ceelo_es.application.handlers import tournaments as cups
from ceelo_es.domain.games.ny import NewYorkRevision3
from ceelo_es.domain.match import decide, pairing, sealed
from ceelo_es.domain.match.commands import ENTRANT_SUSPENDED
from ceelo_es.domain.tournament import bracket
from ceelo_es.domain.tournament.state import Tournament
from tests.support import tampering, tournaments
from tests.support.scenes import sealed_match
from tests.support.tools import ceelo


def wait(api, time, seconds):
    time.tick(seconds)
    assert api.clock.tick().taken


def skips_the_ready_check(api, users, _, patch):
    patch.setattr(sealed.SealedDice, "opening_turn", lambda *_: None)
    sealed_match(api, users, "ny")


def hurries_a_reveal(api, users, time, patch):
    patch.setattr("ceelo_es.limits.SEALED_TURN_SECONDS", 29)
    sealed_match(api, users, "ny", turn_seconds=1)
    wait(api, time, 29)


def forfeits_the_first_to_reveal(api, users, time, patch):
    patch.setattr(sealed, "has_any_reveal", lambda _: True)
    sealed_match(api, users, "ny")
    wait(api, time, 60)


def excuses_the_last_to_reveal(api, users, time, patch):
    patch.setattr(sealed, "has_any_reveal", lambda _: False)
    api.step(sealed_match(api, users, "pot"), users)
    wait(api, time, 60)


def keeps_a_leaver_in(api, users, _, patch):
    patch.setattr(NewYorkRevision3, "leaving_seats", lambda *_: (), raising=False)
    match = api.step(api.step(sealed_match(api, users, "ny"), users), users)
    api.finish(api.act(match, "leave", users[0]).ok()["match"], users)


def knocks_out_the_absent(api, users, time, patch):
    patch.setattr(decide, "_start_without_absent_entrants", lambda it: it.cancel(pairing.NO_SHOW))
    tournaments.started(api, users)
    wait(api, time, 300)


def opens_a_pairing_under_older_rules(api, users, _, patch):
    patch.setattr(Tournament, "game", pairing.GAME_BY_REVISION[1])
    tournaments.started(api, users)


def leaves_a_suspended_entrant_in(api, users, _, patch):
    patch.setattr(sanctions, "put_out_suspended", lambda *_: None)
    tournaments.opened(api, users)
    api.suspend(users[1])


def puts_out_another_entrant(api, users, _, patch):
    patch.setattr(
        sanctions, "put_out_suspended", lambda it, _: cups.put_out_suspended(it, users[1].id)
    )
    tournaments.opened(api, users)
    api.suspend(api.register())


def lets_a_suspended_entrant_play_on(api, users, _, patch):
    patch.setattr(bracket, "_walkover", lambda *_: None)
    cup = tournaments.started(api, users)
    api.suspend(users[1])
    tournaments.advanced(api, tournaments.state(api, cup))


def leaves_a_cancelled_tournaments_match(api, users, _, patch):
    patch.setattr(cups, "_cancel_matches", lambda *_: None)
    tournaments.act(
        api, tournaments.started(api, users), "cancellation", api.operator, memo="m"
    ).ok()


def voids_a_pairing_with_no_suspension(api, users, _, patch):
    patch.setattr(matches, "BY_OPERATOR", ENTRANT_SUSPENDED)
    match = tournaments.seated(api, tournaments.tables(tournaments.started(api, users))[0], users)
    api.act(match, "cancellation", api.operator, memo="m").ok()


def cancels_a_match_in_play(api, users, _, patch):
    match = api.start(users)
    patch.setattr(decide, "_check_not_started", lambda _: None)
    api.act(match, "cancellation", api.operator, memo="m").ok()


def cancels_a_match_as_nobody(api, users, *_):
    made_up = Caller("", "operator", "staff:Nobody")
    api.services.bus.handle(made_up, c.CancelMatch(api.create(users[0])["id"], "m"))


def cancels_a_tournament_as_nobody(api, users, *_):
    made_up = Caller("", "operator", "staff:Nobody")
    api.services.bus.handle(made_up, c.CancelTournament(tournaments.opened(api, users)["id"], "m"))


def blocks_in_a_players_name(api, users, *_):
    in_their_name = Caller(users[0].id, "player", users[1].id)
    api.services.bus.handle(in_their_name, c.SetBlock(users[1].id, True))


def opens_a_rematch_to_strangers(api, users, _, patch):
    ended, real = api.play(users), rematches._rematch_options
    patch.setattr(rematches, "_rematch_options", lambda it: real(it) | {"seats": 3})
    patch.setattr("ceelo_es.domain.match.state.Match.free_seats", lambda _: 0)
    api.act(ended, "rematch", users[0]).ok()


@pytest.mark.parametrize(
    ("cheat", "fault"),
    [
        (skips_the_ready_check, "RoundStarted at version 7"),
        (hurries_a_reveal, "No deadline has passed"),
        (forfeits_the_first_to_reveal, "the rules require SeatExcused"),
        (excuses_the_last_to_reveal, "the rules require SeatForfeited"),
        (keeps_a_leaver_in, "the rules require CashedOut"),
        (knocks_out_the_absent, "the rules require PlayerSeated"),
        (opens_a_pairing_under_older_rules, "a match that its tournament did not open"),
        (leaves_a_suspended_entrant_in, "leaves the player in the tournament"),
        (puts_out_another_entrant, "whom nobody has just suspended"),
        (lets_a_suspended_entrant_play_on, "the rules require PairingDecided"),
        (leaves_a_cancelled_tournaments_match, "leaves the match"),
        (voids_a_pairing_with_no_suspension, "gives a reason that its tournament does not show"),
        (cancels_a_match_in_play, "The match has already started"),
        (cancels_a_match_as_nobody, "was not made by an operator"),
        (cancels_a_tournament_as_nobody, "was not made by an operator"),
        (blocks_in_a_players_name, "was not made by the player"),
        (opens_a_rematch_to_strangers, "cannot have a seat for a stranger"),
    ],
    ids=lambda it: getattr(it, "__name__", ""),
)
def test_verify_names_the_fault(request, tmp_path, cheat, fault):
    with freeze_time("2030-01-01") as time, pytest.MonkeyPatch.context() as patch:
        api = request.getfixturevalue("lite")
        cheat(api, api.players(2), time, patch)
        (tmp_path / "log").write_bytes(api.get("/v1/audit/log", api.auditor).body)
    ran = ceelo("verify", tmp_path / "log", "--key", api.get("/v1/log/key").text)
    assert (ran.status, fault in ran.out) == (1, True), ran


def test_a_tournament_of_a_later_revision_is_too_new_and_not_damaged(lite, tmp_path):
    tournaments.opened(lite, lite.players(1))
    events = tampering.log_of(lite.store)
    tampering.first(events, "TournamentCreated")["data"]["revision"] = 3
    (tmp_path / "log").write_text(tampering.signed_export(events))
    ran = ceelo("verify", tmp_path / "log", "--key", tampering.CHEAT.verifier)
    assert (ran.status, "too old to read revision 3" in ran.err) == (2, True), ran
