"""Compares costs at 1,000,000 events and at 100,000. Most must not grow with the history."""

import time
from base64 import urlsafe_b64decode, urlsafe_b64encode
from bisect import bisect_left
from functools import cache, partial
from statistics import mean

import msgspec

from ceelo_es.store.location import Location
from tests.bench import stores
from tests.bench.measuring import compare, interleaved, peak_megabytes, report, seconds_of, serving
from tests.support.client import User
from tests.support.forks import size_of
from tests.support.tools import ceelo

LISTS = """
    matches matches?status=finished matches?rules=ny matches?player={player} matches?since={since}
    players scoreboard players/{player}/ledger players/{player}/side-bets
    players/{player}/side-bets?status=lost matches/{match}/events
    disputes disputes?status=open disputes?player={player} disputes?match={match}
    players/{player}/settlements
    matches?rematch_of={rematched} matches?club={club}
    scoreboard?club={club}
    disputes?subject=player&evidence=false disputes?about={accused}&evidence=false
    tournaments tournaments?status=finished tournaments?status=cancelled tournaments?club={club}
    tournaments?player={player} tournaments/{tournament}/events
    audit/settlements?kind=pot audit/settlements?rules=pot audit/settlements?outcome=push
    audit/settlements audit/settlements?match={match} audit/settlements?player={player}
    audit/settlements?since={since} audit/settlements?until={until}
    audit/ledger audit/ledger?match={match} audit/ledger?player={player}
    audit/ledger?account=wallet:{player} audit/ledger?account=house audit/ledger?kind=transfer
    audit/ledger?since={since} audit/ledger?until={until}
    audit/events audit/events?type=MatchFinished audit/events?stream={player}
    audit/events?actor={player} audit/events?since={since} audit/events?until={until}
""".split()  # noqa: SIM905
REPORTS = ("scoreboard", "audit/statement", "audit/flows", "audit/pairs", "audit/dice")
EXPORTS = ("events?format=csv", "settlements?format=csv", "ledger?format=hledger", "log")


def history(locations, fold_baseline):
    _whole_log_jobs(locations, fold_baseline)
    starts = interleaved(5, *(partial(_start_up, location) for location in locations))
    compare("1M against 100k: start-up", starts, "≤ 1.3")
    with serving(locations[0]) as small, serving(locations[1]) as large:
        _reads((small, large))
        _exports(large)
        _commands((small, large))
        _more_accounts(small)


def _whole_log_jobs(locations, fold_baseline):
    for job, share in (("rebuild", 1), ("audit", 0.4)):
        peaks = {}

        def run(location, job=job, peaks=peaks):
            peaks[location] = peak_megabytes(job, at=location)

        def fold():
            return mean(fold_baseline() for _ in range(10))

        small, large = (partial(seconds_of, partial(run, it)) for it in locations)
        *times, baseline_folds = interleaved(3, small, large, fold)
        rate = 1_000_000 / times[1]
        measure = f"`ceelo {job}` in events a second, against the baseline's folding"
        report(measure, f"{rate:,.0f} / {baseline_folds:,.0f}", rate / baseline_folds, f"≥ {share}")
        compare(f"1M against 100k: {job}'s time", times, "≤ 12", "s")
        compare(f"1M against 100k: {job}'s memory", list(peaks.values()), "≤ 1.5", "MB")


def _start_up(location):
    started = time.perf_counter()
    with serving(location):
        return time.perf_counter() - started


def _read_time(server, path):
    def read():
        assert server.get(path, server.auditor).status == 200

    return partial(seconds_of, read)


def _last_page(server, path):
    """Returns the URL of the list's last full page, found by bisecting its cursor's key."""
    cursor = server.get(path, server.auditor).ok()["next"]
    if cursor is None or "scoreboard" in path:
        return path
    list_id, sample, *rest = msgspec.msgpack.decode(urlsafe_b64decode(cursor + "=="))
    keys = range(2**22)[:: -1 if path.startswith(("/v1/matches?", "/v1/tournaments?")) else 1]

    def after(key):
        key = (key, 0) if isinstance(sample, list) else key  # It is a position and a leg.
        packed = urlsafe_b64encode(msgspec.msgpack.encode((list_id, key, *rest)))
        return f"{path}&cursor={packed.decode().rstrip('=')}"

    def is_last(key):
        return server.get(after(key), server.auditor).ok()["next"] is None

    return after(keys[bisect_left(keys, True, key=is_last)])


def _rare_values(server):
    def first(type):
        return server.get(f"/v1/audit/events?type={type}&limit=1", server.auditor).ok()["items"][0]

    def matches(status):
        return server.all(f"/v1/matches?status={status}", server.auditor)

    (rematch,) = [it for it in matches("open") if it["rematch_of"]]
    (playing,) = matches("playing")
    complaints = server.all("/v1/disputes?subject=player", server.auditor)
    return {
        "waiting": playing["seats"][playing["turn"]["seat"]]["player"],
        "guest": rematch["awaited"][0],
        "rematched": rematch["rematch_of"],
        "club": first("StaffTokenReplaced")["stream"],
        "accused": complaints[0]["about"],
        "tournament": first("TournamentCreated")["stream"],
    }


def _own_lists(servers, values):
    """Times the lists that need a player's own token."""

    @cache
    def token_of(server, holder):
        if server.get(f"/v1/players/{holder}").status == 404:  # The holder is a club.
            return ceelo("token", "replace", holder, at=server.location).out.strip()
        return server.post(f"/v1/players/{holder}/token", server.operator).ok()["token"]

    def read(server, player, path):
        token = token_of(server, player)
        return partial(seconds_of, lambda: server.get(path, User(player, "", token)).ok())

    def mean_time(server, player, paths):
        size = size_of(server)
        reads = [read(server, player, f"/v1/{path(size)}") for path in paths]
        return lambda: mean(it() for it in reads)

    feed = "me/feed?limit=50&after={}".format
    # A page costs what its matches do, so the latest are taken at many places.
    latest = [lambda size, back=back: feed(size - back) for back in range(5_000, 45_000, 2_000)]
    for name, who, paths in (
        ("the first page of a feed", "player", [lambda _: feed(-1)]),
        ("its latest pages", "player", latest),
        ("a feed that has long been quiet", "guest", [lambda _: feed(5_000)]),
        ("`matches?turn=me`", "waiting", [lambda _: "matches?turn=me"]),
        ("`matches?guest=me`", "guest", [lambda _: "matches?guest=me"]),
    ):
        times = interleaved(41, *(mean_time(server, values[who], paths) for server in servers))
        compare(f"1M against 100k: {name}", times, "≤ 1.3")


def _reads(servers):
    small = servers[0]
    disputes = small.all("/v1/disputes", small.auditor)
    early, late = disputes[len(disputes) // 3], disputes[-2]
    values = {"player": early["claimant"], "match": early["match"]}
    values |= {"since": early["opened"], "until": late["opened"]} | _rare_values(small)

    def worst(measure, paths, target):
        found = {
            name: interleaved(41, *map(_read_time, servers, pair)) for name, pair in paths.items()
        }
        name = max(found, key=lambda name: found[name][1] / found[name][0])
        compare(f"1M against 100k: {measure.format(len(found), name)}", found[name], target)

    pages = {}
    for name in LISTS:
        # A dispute comes with its match's replay, so its pages cost what their matches do.
        rows = 5 if "disputes?" in name and "status" not in name else 50
        if name.partition("?")[0] == "tournaments":  # The small store has few of these.
            rows = 2 if "player" in name else 10
        path = f"/v1/{name.format(**values)}{'&' if '?' in name else '?'}limit={rows}"
        pages[f"first of `{name}`"] = (path, path)
        pages[f"last of `{name}`"] = [_last_page(server, path) for server in servers]
    worst("the worst of {} first and last pages ({})", pages, "≤ 1.3")
    _own_lists(servers, values)
    period = "?since={since}&until={until}".format(**values)
    paths = {name: [f"/v1/{name}{period}"] * 2 for name in REPORTS}
    worst("the worst of {} reports on one period (`{}`)", paths, "≤ 1.5")
    worst("a bundle", {"": [f"/v1/matches/{early['match']}/bundle"] * 2}, "≤ 1.3")

    def balances_time(server):
        # Its cost depends on how far back the last mark is, so it is taken at many moments.
        latest = server.get("/v1/matches?limit=40").ok()["items"]
        reads = [_read_time(server, f"/v1/audit/balances?as_of={it['created']}") for it in latest]
        return lambda: sum(read() for read in reads) / len(reads)

    compare(
        "1M against 100k: `balances?as_of=`", interleaved(5, *map(balances_time, servers)), "≤ 1.3"
    )


def _more_accounts(server):
    read = _read_time(server, "/v1/audit/balances?as_of=2999-01-01")
    (few,) = interleaved(21, read)
    server.players(5_000)
    compare("`balances?as_of=` with 5,000 more accounts", [few, *interleaved(21, read)], None)


def _exports(server):
    before = peak = server.megabytes()
    for export in EXPORTS:
        connection = server.connect()
        headers = {"Authorization": f"Bearer {server.auditor.token}"}
        connection.request("GET", f"/v1/audit/{export}", headers=headers)
        response = connection.getresponse()
        while chunk := response.read(4 * 2**20):
            assert b"EXPORT CUT SHORT" not in chunk
            peak = max(peak, server.megabytes())
        assert response.status == 200
    figures = f"from {before:.0f} to {peak:.0f} MB"
    report(
        "growth of the server in four whole exports at 1M", figures, peak - before, "< 50", " MB"
    )


def _commands(servers):
    def match_time(server):
        users = server.players(2)
        match, waits = server.start(users, stake=10, rounds=7), []
        while match["turn"]:
            started = time.perf_counter()
            match = server.step(match, users)
            waits.append(time.perf_counter() - started)
        return sum(waits) / len(waits)

    times = interleaved(31, *(partial(match_time, server) for server in servers))
    compare("1M against 100k: a command", times, "≤ 1.3")


def long_wallet(folder):
    location = Location(folder / "wallet")
    bus = stores.open_rich(location)
    old, new, payee, warmer = (stores.register(bus, name) for name in "ABCD")
    for _ in range(100):
        with bus.group() as group:
            for _ in range(1_000):
                stores.pay(group, old.id, payee.id)
    for _ in range(25):  # halfway between two snapshots
        stores.pay(bus, old.id, payee.id)
    stores.settle(bus)
    times = {new: [], old: []}
    for restart in range(9):
        with serving(location) as server:
            for _ in range(5):
                server.pay(warmer, payee, 1).ok()
            for user in (new, old)[:: 1 if restart % 2 else -1]:
                times[user].append(seconds_of(lambda: server.pay(user, payee, 1).ok()))  # noqa: B023
    medians = [sorted(it)[4] for it in times.values()]
    compare("a first command after 100,000 wallet events, against none", medians, "≤ 2")
