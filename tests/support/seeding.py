"""Seeded keys and ids, and so seeded dice, with no flag in the server.

A test's seed is its own name. TEST_SEED=anything gives every test other dice.
As a script, this is `ceelo` with the seed as its first argument.
"""

import itertools
import multiprocessing
import os
import random
import sys

from ceelo_es import system
from ceelo_es.domain.ids import as_uuid


def seed_randomness(seed, patch=setattr):
    chance, numbers = random.Random(f"{os.environ.get('TEST_SEED', '')}|{seed}"), itertools.count()

    def ordered_id():
        """A real one begins with the time, which would never come again."""
        return as_uuid(f"{next(numbers):012x}{chance.randbytes(10).hex()}", "7")

    patch(system, "random_bytes", chance.randbytes)
    patch(system, "ordered_id", ordered_id)


if __name__ == "__main__":
    from api.cli import main

    os.environ["SERVER_SEED"] = sys.argv[1]
    seed_randomness(sys.argv[1])
    main(sys.argv[2:])
elif __name__ == "__mp_main__":
    # This is a worker. It needs a seed of its own, or two workers would make the same ids.
    seed_randomness(f"{os.environ['SERVER_SEED']}|{multiprocessing.current_process().name}")
