"""Reveals links in the background while a prompt waits.

Without this, a player who leaves a prompt unanswered would miss the next reveal, and be out of
their sealed match.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ceelo_es.client import Client, Match, Refused, Unreachable
from ceelo_es.client.terminal.prompts import say
from ceelo_es.domain.games.table import REVEAL, SEALED_ACTIONS
from ceelo_es.errors import CeeloError

_POLLS_PER_TURN = 4
_MAX_POLL_INTERVAL_SECONDS = 2


@contextmanager
def auto_reveal(client: Client, match: Match) -> Iterator[None]:
    answered = threading.Event()
    if match.sealed and match.turn and match.turn.action not in SEALED_ACTIONS:
        threading.Thread(
            target=_reveal_until_answered, args=(client, match, answered), daemon=True
        ).start()
    try:
        yield
    finally:
        answered.set()


def _reveal_until_answered(client: Client, match: Match, answered: threading.Event) -> None:
    seconds = min(match.options["turn_seconds"] / _POLLS_PER_TURN, _MAX_POLL_INTERVAL_SECONDS)
    try:
        while not match.ended and not answered.wait(seconds):
            # The next poll shows what is due, so an error here can be ignored.
            with suppress(Refused, Unreachable):
                match = client.match(match)
                is_mine = match.mover and match.mover.player == client.id
                if is_mine and match.turn and match.turn.action == REVEAL:
                    client.move(match)
    except CeeloError as error:
        say(error.detail)
    if match.ended:
        say("The match ended while this prompt was waiting. Press Enter.")
