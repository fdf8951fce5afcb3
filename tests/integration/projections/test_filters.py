"""Every combination of filters, paged at random sizes while writes go on, against a plain fold."""

import random
from itertools import combinations

import pytest

from tests.support import reference_ledger, tampering


def parties(row):
    ends = (row["from"], row["to"]) if "from" in row else (row["banker"], row["challenger"])
    return ["house" if end.startswith("pool:") else end.rpartition(":")[2] for end in ends]


def chosen(row, filters):
    def holds(name, value):
        match name:
            case "since" | "until":
                return (row["time"] >= value) == (name == "since")
            case "min_amount":
                return row["amount"] >= value
            case "account":
                return value in (row["from"], row["to"])
            case "with" if "player" in filters:
                return sorted(parties(row)) == sorted([value, filters["player"]])
            case "with" if "account" in filters:
                sides = zip((row["from"], row["to"]), parties(row)[::-1], strict=True)
                return (filters["account"], value) in sides
            case "player" | "with":
                return value in parties(row)
        return row[name] == value

    return all(holds(name, value) for name, value in filters.items())


def filters_near(chance, rows, names):
    """Mostly from one row, so that most answers are not empty."""
    near, filters = chance.choice(rows), {}
    side = chance.randrange(2)
    for name in names:
        row = near if chance.random() < 0.9 else chance.choice(rows)
        if name in ("since", "until"):
            pick = min if name == "since" else max
            filters[name] = pick(near["time"], chance.choice(rows)["time"])
        elif name in ("player", "with"):
            filters[name] = parties(row)[side ^ (name == "with")]
        elif name == "account":
            filters[name] = (row["from"], row["to"])[side]
        else:
            filters[name] = row[name.removeprefix("min_")]
    return {name: value for name, value in filters.items() if value is not None}


@pytest.mark.parametrize(
    ("route", "names"),
    [
        pytest.param(
            "settlements",
            "match player with kind outcome rules min_amount since until",
            marks=pytest.mark.long,
        ),
        ("ledger", "account player with match kind since until"),
        ("events", "type stream actor since until"),
    ],
)
def test_every_combination_of_filters_agrees_with_a_plain_fold(everything, route, names):
    chance, names = random.Random(route), names.split()
    api, users, _, match = everything
    auditor, log, answered = api.auditor, [], 0

    def truth():
        log.extend(tampering.log_with_text(api.store, after=len(log)))
        ledger, settlements = reference_ledger.fold(log)
        events = [{"position": n, **event, "schema": None} for n, event in enumerate(log)]
        return {"settlements": settlements, "ledger": ledger, "events": events}[route]

    subsets = [some for size in range(len(names) + 1) for some in combinations(names, size)]
    for some in subsets:
        rows = truth()
        filters = filters_near(chance, rows, some)
        query = "".join(f"&{name}={value}" for name, value in filters.items())
        most = 1 + sum(chosen(row, filters) for row in rows) // 2
        found, cursor = [], ""
        while True:
            limit = chance.randint(1, most)
            page = api.get(f"/v1/audit/{route}?limit={limit}{query}{cursor}", auditor).ok()
            found += page["items"]
            if not page["next"]:
                break
            cursor = f"&cursor={page['next']}"
            match = api.step(match, users) if match["turn"] else api.start(users[:3], stake=1)
        due = [row for row in truth() if chosen(row, filters)]
        assert [{key: row.get(key) for key in rows[0]} for row in found] == due, filters
        answered += bool(due)
    assert answered > len(subsets) / 4
