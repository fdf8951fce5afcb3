"""Which revision of a game a match gets."""

import pytest

from ceelo_es.domain.games import registry
from ceelo_es.domain.games.ny import NewYork
from ceelo_es.errors import Invalid, TooNew


@pytest.mark.parametrize("name", ["ny", "street", "pot"])
def test_a_new_match_gets_the_newest_revision_and_a_stored_match_keeps_its_own(name):
    assert registry.newest(name).revision == 3
    assert registry.get_game(name, 1).revision == 1


def test_an_unknown_game_is_invalid_in_a_request_and_too_new_in_a_log():
    with pytest.raises(Invalid, match="Must be one of: ny, street, pot"):
        registry.newest("craps")
    with pytest.raises(TooNew):
        registry.get_game("craps", 1)
    with pytest.raises(TooNew):
        registry.get_game("ny", 99)


def test_an_older_revision_cannot_be_registered_over_a_newer_one():
    with pytest.raises(ValueError, match="not its newest"):
        registry.register(NewYork())
    assert registry.newest("ny").revision == 3
