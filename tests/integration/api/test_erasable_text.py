"""Text is stored outside the log. Once erased, it is in no response and no file."""

import gzip
import json

import pytest
from freezegun import freeze_time

from ceelo_es import limits
from ceelo_es.domain.catalog import event_types
from ceelo_es.domain.players.nicknames import nickname
from ceelo_es.store.location import Location
from tests.support.client import User
from tests.support.erasure import STAFF_WORD, WORD, containing, files_of, write_everywhere
from tests.support.frozen import FORMAT_2, each_format, read_known, thaw
from tests.support.tampering import log_of
from tests.support.tools import ceelo


def every_view(api, players):
    """Returns the text of every read, by its path."""
    staff, views = api.operator, {}
    ids = {
        kind: [it["id"] for it in api.all(f"/v1/{kind}", staff)]
        for kind in ("matches", "tournaments", "disputes")
    }
    ids["players"] = [it.id for it in players]
    for pattern, operations in api.get("/openapi.json").json["paths"].items():
        kind = pattern.split("/")[2] if "{id}" in pattern else None
        for id in ids.get(kind, [""]) if "get" in operations else ():
            path = pattern.replace("{id}", id)
            if path.endswith("/stream") and not api.state({"id": id}, staff)["ended"]:
                continue
            if path.startswith("/v1/me"):
                query = "?after=-1&limit=1000" if path.endswith("feed") else ""
                views[path] = "".join(api.get(path + query, it).text for it in players)
            elif not path.endswith(("/audit/log", "/bundle")):
                views[path] = api.get(path, staff).text
    views["events"] = json.dumps(api.all("/v1/audit/events", staff), ensure_ascii=False)
    return views


def showing(views, word):
    return [path for path, text in views.items() if word in text]


def redact(api, position):
    return api.post("/v1/redactions", api.operator, {"position": position, "memo": "Abuse"})


def test_responses_have_the_text_and_the_log_has_none_of_it(api):
    ada, ben, _ = write_everywhere(api)
    log, views = log_of(api.store), every_view(api, [ada, ben])
    assert WORD not in str(log)
    assert STAFF_WORD not in str(log)
    assert showing(views, "sha256:") == []
    with_text = {name for name, data in event_types().items() if data.text_field}
    written = {event["type"] for event in log if "sha256:" in str(event)}
    assert with_text - written == {"PlayerRegistered", "TextRedacted"}
    assert {"/v1/me/sessions", "/v1/me/feed", "/v1/audit/ledger.journal"} <= {*showing(views, WORD)}


def test_every_text_field_of_an_event_is_declared():
    for name, data in event_types().items():
        typed = {"memo", "title", "note", "device"} & {*data.__struct_fields__}
        assert typed <= {data.text_field}, name


def test_after_a_deletion_the_players_words_are_nowhere_and_proofs_hold(api, request, tmp_path):
    ada, ben, match = write_everywhere(api)
    for number in range(300):  # Other players make the tables span several pages.
        with api.store.db.write():
            api.store.texts.add(f"{number:064x}", "filler", "00", "x" * 100)
    bundle, key = tmp_path / "bundle", api.get("/v1/log/key").text.strip()
    bundle.write_bytes(api.get(f"/v1/matches/{match['id']}/bundle").body)
    if api.location.url:
        api.store.db.run("ANALYZE")
    assert containing(files_of(api, request), WORD)

    api.delete(ada).ok()
    views = every_view(api, [ada, ben])
    assert showing(views, WORD) == showing(views, "sha256:") == []
    assert showing(views, STAFF_WORD)
    api.store.scrubber.scrub()
    assert "scrub" not in api.store.meta()
    assert containing(files_of(api, request), WORD) == []
    assert ceelo("backup", tmp_path / "backup", at=api.location).status == 0
    assert WORD.encode() not in gzip.decompress((tmp_path / "backup").read_bytes())
    assert ceelo("audit", at=api.location).status == 0
    assert ceelo("verify", bundle, "--key", key).status == 0


@pytest.mark.long
def test_no_copy_of_an_erased_name_stays_in_the_pages_of_a_large_table(api, request):
    """SQLite's `secure_delete` and PostgreSQL's plain VACUUM both leave some."""
    names = api.store.names
    with api.store.db.write():
        for number in range(6000):
            word = WORD if number % 2 else "stays"
            name = nickname(f"{number * 7919 % 6000} {word}")
            names.give(f"{number * 104_729 % 6007}", 1, name, "00", forget=False)
    with api.store.db.write():
        for (player,) in api.store.db.rows("SELECT player FROM names WHERE name LIKE '%zebra%'"):
            names.erase(player, 2)
    api.store.scrubber.scrub()
    assert containing(files_of(api, request), WORD) == []
    assert len(names.find(None, 10_000, None, None)) == 3000


@pytest.mark.long
def test_an_upgrade_drops_postgresqls_samples_of_names(cluster, open_api, tmp_path):
    location = thaw(FORMAT_2, Location(tmp_path / "data", cluster.scratch_database()))
    sampled = "SELECT 1 FROM pg_stats WHERE tablename = 'names' AND attname = 'name'"
    cluster.run(location.url, "ANALYZE")
    assert cluster.run(location.url, sampled)
    open_api(location).store.db.run("ANALYZE")
    assert not cluster.run(location.url, sampled)


def test_the_scrubber_rests_after_a_rewrite(open_api, tmp_path, monkeypatch):
    with freeze_time() as time:
        api, rewrites = open_api(Location(tmp_path / "data")), []
        monkeypatch.setattr(api.store.db, "rewrite", lambda it: [rewrites.append(it), time.tick(1)])
        for wait, expected in ((0, 3), (149, 3), (1, 6)):
            time.tick(wait)
            api.delete(api.register()).ok()
            api.store.scrubber.scrub()
            assert len(rewrites) == expected


def test_a_redacted_cancellation_is_not_served_from_a_cache(lite):
    match = lite.create(lite.register())
    lite.act(match, "cancellation", lite.operator, memo="Rude").ok()
    path = f"/v1/matches/{match['id']}/events"
    cached = lite.get(path)
    (ordered,) = lite.all("/v1/audit/events?type=MatchCancellationOrdered", lite.auditor)
    redact(lite, ordered["position"]).ok()
    again = lite.get(path, If_None_Match=cached.headers["ETag"])
    assert ("Rude" in cached.text, again.status, "Rude" in again.text) == (True, 200, False)


def test_a_table_over_the_limit_is_not_rewritten(lite, monkeypatch):
    monkeypatch.setattr(limits, "REWRITTEN_ROWS", 2)
    rewritten = []
    monkeypatch.setattr(lite.store.db, "rewrite", lambda table: not rewritten.append(table))
    lite.delete(lite.players(3)[0]).ok()
    lite.store.scrubber.scrub()
    assert rewritten == ["user_texts", "linked_identities"]


def test_many_texts_are_hidden_at_once_and_deleted_in_batches(api, monkeypatch, tmp_path, open_api):
    monkeypatch.setattr("ceelo_es.store.texts._DELETIONS_PER_COMMIT", 4)
    ada, ben, _ = write_everywhere(api)
    api.delete(ada).ok()
    remaining = "SELECT 1 FROM user_texts WHERE author = ?", (ada.id,)
    assert api.store.db.rows(*remaining)
    assert showing(every_view(api, [ada, ben]), WORD) == []
    ceelo("backup", tmp_path / "backup", at=api.location)
    assert WORD.encode() not in gzip.decompress((tmp_path / "backup").read_bytes())
    api.services.eraser.tick(), api.services.eraser.tick()
    assert api.store.db.rows(*remaining) == api.store.texts.pending_authors() == []

    copy = Location(tmp_path / "copy")
    assert ceelo("restore", tmp_path / "backup", "--resume", at=copy).status == 0
    assert ceelo("audit", at=copy).status == 0


def test_an_operator_redacts_one_text_of_any_kind(api):
    ada, ben, _ = write_everywhere(api)
    for memo in ("Rude", "Rude"):
        api.post("/v1/transfers", ben, {"to": ada.id, "amount": 1, "memo": memo}).ok()
    *_, first, _ = api.all("/v1/audit/ledger", api.auditor)
    body = {"position": first["position"], "memo": "m"}
    assert [api.post("/v1/redactions", it, body).status for it in (ben, api.auditor)] == [403, 403]
    assert redact(api, first["position"] + 1).ok()["position"] == first["position"] + 1
    assert redact(api, first["position"]).refusal == (409, "already_redacted")
    assert [it["memo"] for it in api.all("/v1/audit/ledger", api.auditor)[-2:]] == ["", "Rude"]
    for position in (0, 10**9):
        assert list(redact(api, position).json["errors"]) == ["position"]

    with_text = (n for n, event in enumerate(log_of(api.store)) if "sha256:" in str(event))
    statuses = [redact(api, position).status for position in with_text]
    assert set(statuses) == {201, 409}  # Both events of a transfer have the same text.
    views = every_view(api, [ada, ben])
    assert showing(views, STAFF_WORD) == []
    assert {*showing(views, WORD)} <= {*showing(views, f"{WORD} two")}
    assert not any(f"{WORD} {it}" in str(views) for it in ("cup", "Road", "note", "lost", "phone"))
    assert (
        f"operators redacted {1 + statuses.count(201)} texts" in ceelo("audit", at=api.location).out
    )


@each_format(last=2)
def test_text_in_a_released_log_is_hidden_from_every_view(open_api, location, folder):
    api, known = open_api(thaw(folder, location)), read_known(folder)
    api.operator, users = User(*known["operator"]), [User(*it) for it in known["users"]]
    before = every_view(api, users)
    assert all(showing(before, it) for it in ("lunch", "I rolled a five", "Goodwill."))

    ruling = next(it for it in api.all("/v1/audit/events", api.operator) if "Goodwill" in str(it))
    redact(api, ruling["position"]).ok()
    assert api.delete(users[0]).ok()["erased"]
    after = every_view(api, users)
    assert [showing(after, it) for it in ("lunch", "I rolled a five", "Goodwill.")] == [[]] * 3
    assert "lunch" in str(log_of(api.store))
    assert ceelo("audit", at=api.location).status == 0


@pytest.mark.parametrize(
    ("tampering", "said"),
    [
        ("UPDATE user_texts SET text = 'Kinder words'", "was changed"),
        ("UPDATE user_texts SET author = 'nobody'", "was changed"),
        ("DELETE FROM user_texts", "with no deletion or redaction"),
        ("INSERT INTO erased_texts VALUES ('staff:Olu', 0)", "which no event erased"),
        ("DELETE FROM erased_texts", "has not carried out PlayerErased"),
        ("UPDATE names SET name = 'Back', present = 'b' WHERE name = ''", "stored name"),
        ("UPDATE names SET name = '', present = NULL", "stored name"),
        ("INSERT INTO linked_identities VALUES (x'00', 'p', 'l', NULL, 0)", "but no event does"),
    ],
)
def test_the_audit_finds_a_change_to_what_is_stored_outside_the_log(lite, tampering, said):
    ada, ben, cy = lite.players(3)
    lite.post("/v1/transfers", ada, {"to": ben.id, "amount": 1, "memo": "Evidence"}).ok()
    lite.delete(cy).ok()
    lite.store.db.run(tampering)
    audit = ceelo("audit", at=lite.location)
    assert (audit.status, said in audit.out) == (1, True), audit.out
