"""Run `python -m tests.simulator SEED`, or give `FIRST LAST`. It exits 1 if any seed fails."""

import logging
import sys
import traceback
from collections import Counter

from tests.simulator.run import simulate


def main(first, last=None):
    logging.disable()
    seeds, seen, failed = range(first, (last or first) + 1), Counter(), []
    for seed in seeds:
        try:
            seen += simulate(seed)[0]
        except AssertionError as failure:
            failed.append(seed)
            print(failure if last else traceback.format_exc(), flush=True)
    print(*(f"{count:>10,} {what}" for what, count in seen.most_common()), sep="\n")
    print(f"{len(seeds) - len(failed)} of {len(seeds)} seeds passed.")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
