"""A prompt that nobody answers must not cost the later rounds of a sealed match."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ceelo_es.client import Client, Match, Refused, Unreachable
from ceelo_es.client.terminal.prompts import say
from ceelo_es.domain.games.table import REVEAL
from ceelo_es.errors import CeeloError

_LOOKS_IN_A_TURN = 4
_MOST_SECONDS_BETWEEN_LOOKS = 2


@contextmanager
def revealing_meanwhile(client: Client, match: Match) -> Iterator[None]:
    answered = threading.Event()
    if match.sealed and match.turn and match.turn.action != REVEAL:
        threading.Thread(target=_reveal, args=(client, match, answered), daemon=True).start()
    try:
        yield
    finally:
        answered.set()


def _reveal(client: Client, match: Match, answered: threading.Event) -> None:
    seconds = min(match.options["turn_seconds"] / _LOOKS_IN_A_TURN, _MOST_SECONDS_BETWEEN_LOOKS)
    try:
        while not match.ended and not answered.wait(seconds):
            with suppress(Refused, Unreachable):  # the next look will show what is due
                match = client.match(match)
                is_mine = match.mover and match.mover.player == client.id
                if is_mine and match.turn and match.turn.action == REVEAL:
                    client.move(match)
    except CeeloError as error:
        say(error.detail)
    if match.ended:
        say("The match has ended meanwhile. Press Enter.")
