"""What a player is told during a round: the throw to beat, or why they have no move."""

import pytest

from ceelo_es.domain.games.pot import ShootoutStarted
from ceelo_es.domain.match import narration
from tests.support.given import given, ny, settled, street, threw
from tests.unit.test_pot import pot, throws

TIED = [pot(3), throws(225, 112, 335), ShootoutStarted((0, 2))]


@pytest.mark.parametrize(
    ("history", "prompt"),
    [
        (
            [ny(ties="banker"), threw(0, 664)],
            "Your roll. Beat the point of 4. The banker wins a tie.",
        ),
        ([ny(ranked=True), threw(0, 661)], "Your roll. Beat the banker's pair and a one."),
        (
            [ny(ranked=True), threw(0, 456)],
            "Your roll. Nothing beats the banker's 4-5-6, but another is a push.",
        ),
        (
            [ny(ranked=True, ties="banker"), threw(0, 456)],
            "Your roll. Nothing beats the banker's 4-5-6, and the banker wins a tie.",
        ),
        ([pot(3)], "Your roll. You set the throw to beat."),
        ([pot(3), throws(225, 112)], "Your roll. Beat the pair and a five that leads."),
        ([pot(3), throws(112, 333, 124)], "No point. Roll again. Beat the 3-3-3 that leads."),
        (
            [pot(3), throws(456)],
            "Your roll. Nothing beats the 4-5-6 that leads, but another forces a shootout.",
        ),
        (TIED, "You are in a shootout. Your roll. You set the throw to beat."),
        ([*TIED, throws(123)], "You are in a shootout. Your roll. Beat the 1-2-3 that leads."),
    ],
)
def test_the_prompt_names_the_throw_to_beat(history, prompt):
    match = given(*history).match
    assert narration.prompt(match, match.turn) == prompt


@pytest.mark.parametrize(
    ("history", "reasons"),
    [
        ([ny(3)], {}),
        (
            [ny(3), threw(0, 664), threw(1, 662), settled(1, "banker")],
            {0: "You have thrown as the banker", 1: "Your contest is settled"},
        ),
        ([street(3)], {}),
        ([street(3, 10, [10])], {2: "The bank was covered before your turn to fade"}),
        ([street(3, 10, [0])], {1: "You have no bet against the bank"}),
        ([street(3, 10, [0, 10])], {1: "You have no bet against the bank"}),
        ([street(3, 10, [5, 0]), threw(0, 664)], {0: "You have thrown", 2: "You have no bet"}),
        ([pot(3), throws(124)], {}),
        (
            [pot(3), throws(112, 225)],
            {0: "Your pair and a two is beaten", 1: "Nobody has beaten your pair and a five"},
        ),
        (TIED, {1: "You are out of this shootout, because you did not tie for best."}),
    ],
)
def test_a_player_with_no_move_to_come_is_told_why(history, reasons):
    told = narration.idle_seats(given(*history).match)
    assert told.keys() == reasons.keys()
    assert all(told[seat].startswith(reason) for seat, reason in reasons.items()), told
