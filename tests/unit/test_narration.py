import pytest

from ceelo_es.domain.match.commands import Move, Timeout
from ceelo_es.domain.match.events import SideBetPlaced
from ceelo_es.domain.match.evolve import evolve
from ceelo_es.domain.match.narration import table_talk
from tests.support.given import WATCHER, A, B, C, given, ny, roll, street, threw

NAMES = {A: "Ada", B: "Ben {0}", C: "Cy", WATCHER: "Wen"}
ON_BEN = SideBetPlaced("b", WATCHER, 1, "trips", 5, "17/1")


@pytest.mark.parametrize(
    ("history", "command", "dice", "sentence"),
    [
        (ny(), roll(A), [654], "Ada rolls 4-5-6, which wins outright. Head crack!"),
        (ny(), roll(A), [226], "Ada rolls 2-2-6: a pair and a six."),
        (
            street(2, 9, [9]),
            roll(A),
            [226],
            "Ada rolls 2-2-6: a pair and a six. Two alike six high. Head crack!",
        ),
        (
            [*ny(), threw(0, 115)],
            roll(B),
            [545],
            "Ada wins 10 from Ben {0}: 4-5-5 is a point of 4, under Ada's 5.",
        ),
        (
            street(2, 9, [9]),
            roll(A),
            [221],
            "Ben {0} wins 9 from Ada: the banker's 1-2-2 is a pair and a one, "
            "which loses outright. Ada is aced out.",
        ),
        (
            street(3, 9, [9]),
            roll(A),
            [221],
            "Ada rolls 1-2-2: a pair and a one, which the banker rolls again "
            "with more than two in the game. An ace!",
        ),
        (street(), Move(A, "bank", 40), [], "Ada posts a bank of 40. The center bet is down."),
        (street(3, 40), Timeout(), [], "The clock, playing for Ben {0}, passes."),
        (
            [*ny(), ON_BEN],
            roll(A),
            [456],
            "Wen's side bet of 5 on Ben {0} rolling trips is refunded: "
            "the round ended before it was decided.",
        ),
        (
            [*ny(), ON_BEN, threw(0, 115)],
            roll(B),
            [333],
            "Wen's side bet of 5 on Ben {0} rolling trips wins 85, paying 90 in all: "
            "Ben {0}'s 3-3-3 is trips.",
        ),
    ],
)
def test_the_tables_talk(history, command, dice, sentence):
    scene = given(history)
    match, told = scene.match, []
    for event in scene.when(command, *dice, seconds_later=60).then(...).events:
        told.append(table_talk(match, event, NAMES))
        match = evolve(match, event)
    assert sentence in told
