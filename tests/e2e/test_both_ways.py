"""The same tests of commands against a real server, over HTTP and over the socket."""

import pytest

from ceelo_es.store.location import Location
from tests.integration.api import test_bad_input as bad_input
from tests.integration.api import test_clubs as clubs
from tests.integration.api import test_disputes as disputes
from tests.integration.api import test_idempotency as idempotency
from tests.integration.api import test_matches as matches
from tests.integration.api import test_names as names
from tests.integration.api import test_players as players
from tests.integration.api import test_reversals as reversals
from tests.integration.api import test_seats as seats
from tests.integration.api import test_support_desk as desk
from tests.support.client import mover
from tests.support.sockets import SocketApi


def with_a_club(test):
    def run(api):
        test(api, api.staff("club", "Chat"))

    run.__name__ = test.__name__
    return run


def for_each(test, *cases):
    def run(api):
        for case in cases:
            test(api, *case)

    run.__name__ = test.__name__
    return run


TESTS = [
    for_each(matches.test_a_match_is_played_paid_and_replayed_as_it_was_shown, *seats.CASH.items()),
    matches.test_moves_against_the_rules_are_refused_by_name,
    matches.test_a_buy_in_that_the_wallet_lacks_opens_no_table,
    matches.test_a_private_match_is_invisible_to_outsiders_on_every_route,
    matches.test_a_rematch_seats_the_same_people_with_no_invite,
    matches.test_side_bets_are_offered_placed_and_accounted_for,
    seats.test_a_seat_is_kept_for_each_guest,
    seats.test_bad_guests_are_refused_with_the_cause,
    seats.test_quick_match_seats_you_at_the_oldest_table_with_your_options,
    for_each(seats.test_a_roll_to_a_result_is_one_request_and_a_command_for_each_throw, ["street"]),
    names.test_a_name_is_found_and_taken_however_a_keyboard_spells_it,
    players.test_a_transfer_moves_cash_and_is_a_row_of_both_ledgers,
    players.test_a_wallet_cannot_be_overdrawn_or_pay_itself,
    players.test_each_role_reaches_only_its_own_routes,
    idempotency.test_every_kind_of_command_repeats_byte_for_byte,
    idempotency.test_a_key_belongs_to_one_caller_and_one_request,
    idempotency.test_a_refusal_does_not_use_up_its_key,
    idempotency.test_only_a_long_key_gets_a_registration_token_back,
    desk.test_grants_and_reclaims_name_who_made_them,
    desk.test_a_suspended_player_leaves_every_match_until_it_is_lifted,
    disputes.test_a_dispute_has_evidence_and_one_ruling,
    disputes.test_each_subject_is_filed_and_all_are_listed_by_default,
    disputes.test_a_suspended_player_appeals_and_follows_it,
    disputes.test_notes_rulings_and_reopenings_are_one_list_and_what_was_paid_stays_paid,
    reversals.test_it_moves_the_whole_amount_back_once,
    reversals.test_one_that_is_spent_says_how_much_is_there_and_moves_nothing,
    for_each(bad_input.test_an_amount_is_a_whole_number_in_range, [1.5], ["1"], [True], [10**30]),
    bad_input.test_the_id_of_the_wrong_kind_of_thing_is_not_found,
    with_a_club(clubs.test_a_club_registers_members_and_acts_as_each),
    with_a_club(clubs.test_a_club_cannot_act_for_or_read_anyone_but_its_members),
    with_a_club(clubs.test_a_revoked_club_does_nothing_and_its_members_play_on),
    with_a_club(clubs.test_a_key_is_the_members_and_a_registration_repeats_for_its_club),
]


@pytest.fixture(params=["http", "socket"])
def way(request, serve, tmp_path):
    server = serve(Location(tmp_path / "data"))
    api = server if request.param == "http" else SocketApi(server)
    yield api
    if api is not server:
        assert api.sockets
        api.close()


@pytest.mark.parametrize("test", TESTS, ids=lambda test: test.__name__)
def test_commands(way, test):
    test(way)


def test_one_key_sent_both_ways_has_one_effect(serve, location):
    server = serve(location)
    socket, users = SocketApi(serve(location)), server.players(2)
    ada, ben = users
    for first, second, key in (
        (server, socket, "k"),
        (socket, server, "clé"),
        (server, socket, '"q"'),
    ):
        in_a_header = key.encode().decode("latin-1")
        replies = [
            way.pay(ada, ben, 5, Idempotency_Key=key if way is socket else in_a_header)
            for way in (first, second)
        ]
        assert [(it.status, it.json) for it in replies] == [(201, replies[0].json)] * 2
    assert socket.pay(ada, ben, 6, Idempotency_Key="k").refusal == (422, "idempotency_key_reused")
    assert server.balance(ben) == 10_015

    match = server.start(users)
    path, roller = f"/v1/matches/{match['id']}/roll", mover(match, users)
    assert socket.post(path, roller, If_Match='"1"').refusal == (412, "stale_version")
    rolled = socket.post(path, roller, Idempotency_Key="r", If_Match=match["version"]).ok()
    assert server.post(path, roller, Idempotency_Key="r").ok() == rolled
    assert server.state(match) == rolled["match"]
    socket.close()
