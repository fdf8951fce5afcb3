"""What a bystander meets while one caller does their worst, within the default limits."""

import shutil

from ceelo_es.store.location import Location
from tests.bench.measuring import p99_ms, report, serving
from tests.support import big_match
from tests.support import crowding as ways
from tests.support.tools import on_its_own_machine

SECONDS = 10
WAYS = {
    "50 unread streams of the big match": ways.unread_streams,
    "50 unread sockets, each far behind": ways.unread_sockets,
    "12 long pages of a feed at once": ways.whole_feeds,
    "12 unread exports": ways.unread_exports,
    "24 unread replays": ways.unread_replays,
    "64 refused disputes at once": ways.refused_disputes,
    "32 repeats of one key at once": ways.repeated_keys,
    "rematches after 4,000 cancelled": ways.rematches,
    "24 abandoned replays at once": ways.abandoned_replays,
    "scrubbing, 304s and private 404s": ways.scrubbing,
    "24 polls of the big match's last frames at once": ways.polled_frames,
    "pages of 100 disputes": ways.pages_of_disputes,
    "7,000 commands at once": ways.many_commands,
    "233 unfinished socket messages": ways.unfinished_messages,
    "5,000 silent connections from one address": ways.silent_connections,
    "100 bot tables on a 1 s clock": ways.bot_tables,
    "long bot pots, started and left": ways.bot_pots_left,
}


def stalls(folder):
    original = Location(folder / "big")
    store = big_match.build(original)
    for name, way in WAYS.items():
        # The state folder is deleted with the copy, or the next copy would be taken for a rollback.
        place = folder / "crowded"
        copy = on_its_own_machine(shutil.copytree(original.data, place / "data"))
        with serving(copy, rate_limit=1200) as server:
            met = ways.beside(way, server, store, SECONDS)
        shutil.rmtree(place)
        command, read = p99_ms(met.commands), p99_ms(met.reads)
        worst = max(*met.commands, *met.reads) * 1000
        failed = sum(count for status, count in met.statuses.items() if status >= 400)
        figures = (
            f"command {command:.0f}, read {read:.0f}, worst {worst:.0f} ms; "
            f"{failed} of {met.statuses.total()} failed; {met.grew_megabytes:+.0f} MB"
        )
        holds = not failed and met.grew_megabytes < 100
        report(f"p99 beside {name}", figures, max(command, read), "< 250", " ms", holds)
