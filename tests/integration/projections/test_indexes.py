"""A list finds its rows by an index, so that a rare value costs no more in a long history."""

import re
from bisect import bisect_left

import pytest

from ceelo_es.store.location import Location
from projections.reports.timeline.entry import ACCESS, SANCTION, TYPES_BY_KIND
from projections.tree import IS_ACCESS_OR_SANCTION, first_from


@pytest.mark.parametrize(
    ("path", "found_by"),
    [
        ("audit/settlements?kind=pot", {"kind"}),
        ("audit/settlements?rules=pot", {"rules"}),
        ("audit/settlements?outcome=push", {"outcome"}),
        ("audit/settlements?kind=contest&player={}", {"banker", "challenger"}),
        ("disputes?status=open&about={}", {"about", "partner"}),
    ],
)
def test_a_filter_uses_its_index(open_api, tmp_path, monkeypatch, path, found_by):
    api = open_api(Location(tmp_path / "data"))
    db, table, plans = (
        api.services.projections.db,
        path.partition("?")[0].removeprefix("audit/"),
        [],
    )
    rows = db.rows

    def explaining(sql, parameters=()):
        if f"FROM {table}" in sql:
            plans.extend(step[-1] for step in rows(f"EXPLAIN QUERY PLAN {sql}", parameters))
        return rows(sql, parameters)

    monkeypatch.setattr(db, "rows", explaining)
    api.get(f"/v1/{path.format(api.register().id)}", api.auditor).ok()
    assert {re.search(r"INDEX \w+ \((\w+)=\?", plan)[1] for plan in plans} == found_by


@pytest.mark.parametrize("kind", [ACCESS, SANCTION])
def test_a_timelines_rare_kinds_are_found_without_scanning_the_wallet(lite, monkeypatch, kind):
    db, indexes = lite.services.projections.db, []
    rows = db.rows

    def explaining(sql, parameters=()):
        if "FROM log WHERE stream" in sql:
            (plan,) = rows(f"EXPLAIN QUERY PLAN {sql}", parameters)
            name = re.search(r"INDEX (\w+)", plan[-1])[1]
            indexes.extend(rows("SELECT sql FROM sqlite_master WHERE name = ?", (name,))[0])
        return rows(sql, parameters)

    monkeypatch.setattr(db, "rows", explaining)
    lite.get(f"/v1/audit/players/{lite.register().id}/timeline?kind={kind}", lite.auditor).ok()
    assert {it.partition(" WHERE ")[2] for it in indexes} == {IS_ACCESS_OR_SANCTION}
    assert all(f"'{it.__name__}'" in IS_ACCESS_OR_SANCTION for it in TYPES_BY_KIND[kind])


@pytest.mark.parametrize("count", [1, 2, 256])
def test_rows_are_deleted_by_their_whole_key(lite, monkeypatch, count):
    db, plans = lite.services.projections.db, []

    def explain(sql, parameters):
        plans.extend(step[-1] for step in db.rows(f"EXPLAIN QUERY PLAN {sql}", parameters))

    monkeypatch.setattr(db, "run", explain)
    db.delete("match_tags", "tag, created", [("a", number) for number in range(count)])
    searches = {plan.partition("KEY ")[2] for plan in plans if "match_tags" in plan}
    assert searches == {"(tag=? AND created=?)"}


@pytest.mark.quick
def test_a_time_leads_to_its_first_event_though_few_are_indexed(everything):
    api = everything.api
    api.get("/v1/log/checkpoint")
    db = api.services.projections.db
    times = [time for (time,) in db.rows("SELECT time FROM log ORDER BY position")]
    assert len(times) > 5 * 64
    for asked in {time + step for time in times for step in (-1, 0, 1)}:
        due = bisect_left(times, asked)
        assert first_from(db, asked) == (due if due < len(times) else None)
