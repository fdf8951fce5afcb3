"""Who can learn the results of private matches from totals."""

import pytest

PERIODS = ("", "since=2000-01-01", "until=2100-01-01&rules=ny", "order=net")


def everything_seen_by(api, who, users, query=""):
    boards = [api.all(f"/v1/scoreboard?{period}&{query}", who) for period in PERIODS]
    return boards, [api.get(f"/v1/players/{it.id}", who).ok() for it in users]


def matches_on_the_board(api, who, query=""):
    boards, _ = everything_seen_by(api, who, [], query)
    (counts,) = {frozenset((row["player"], row["matches"]) for row in it) for it in boards}
    return dict(counts)


def test_private_matches_change_nothing_that_an_outsider_reads(api):
    club, other_club = api.staff("club", "Ours"), api.staff("club", "Theirs")
    users = ada, ben, cy = api.member(club), api.register(), api.register()
    outsider, fellow_member = api.players(1)[0], api.member(club)
    api.play([ada, ben], stake=10)
    api.play([outsider, fellow_member])
    readers = [
        (who, query)
        for who in (None, outsider, fellow_member, other_club)
        for query in ("", f"club={club.id}")
    ]

    def seen():
        return [everything_seen_by(api, who, [*users, outsider], query) for who, query in readers]

    before = seen()
    for pair in ([ada, ben], [ada, cy], [ben, cy]) * 3:
        api.play(pair, stake=100, private=True)
    assert seen() == before


@pytest.fixture
def played(lite):
    club = lite.staff("club", "Ours")
    ada, ben = lite.member(club), lite.register()
    for private in (False, True, True):
        lite.play([ada, ben], stake=10, private=private)
    return club, ada, ben


def test_the_scoreboard_counts_them_for_staff_and_for_a_club_that_asks_for_its_own(lite, played):
    club, ada, ben = played
    assert matches_on_the_board(lite, lite.auditor) == {ada.id: 3, ben.id: 3}
    assert matches_on_the_board(lite, club, f"club={club.id}") == {ada.id: 3}
    for who in (club, ben):
        assert matches_on_the_board(lite, who) == {ada.id: 1, ben.id: 1}


def test_a_profile_counts_them_for_the_player_their_club_and_staff(lite, played):
    club, ada, ben = played

    def matches(of, who):
        return lite.get(f"/v1/players/{of.id}", who).ok()["matches"]

    assert [matches(ada, who) for who in (ada, club, lite.auditor, ben, None)] == [3, 3, 3, 1, 1]
    assert [matches(ben, who) for who in (ben, club)] == [3, 1]
