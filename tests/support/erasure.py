"""A player who types in every field, and a search of the store's files for their words."""

from contextlib import suppress
from pathlib import Path

from tests.support import tournaments

WORD = "zebrawood"  # Everything that the player types has this word in it.
STAFF_WORD = "staffword"


def write_everywhere(api):
    """Returns a player who has typed every kind of text, their opponent, and a match of theirs."""
    ada, ben, olu = api.register(f"{WORD} one"), api.register(), api.operator
    api.post(f"/v1/players/{ada.id}/name", ada, {"name": f"{WORD} two"}).ok()
    replaced = api.post(f"/v1/players/{ada.id}/token", ada, {"memo": f"{WORD} lost"}).ok()
    ada = ada._replace(token=replaced["token"])
    api.post("/v1/me/sessions", ada, {"device": f"{WORD} phone"}).ok()
    memo = {"to": ben.id, "amount": 5, "memo": f"12 {WORD} Road"}
    paid = api.post("/v1/transfers", ada, memo, Idempotency_Key="k").ok()
    assert paid["memo"] == memo["memo"]
    assert api.post("/v1/transfers", ada, memo, Idempotency_Key="k").ok() == paid
    match = api.play([ada, ben], stake=5)
    cup = api.post("/v1/tournaments", ada, {"title": f"{WORD} cup"}).ok()
    assert tournaments.act(api, cup, "join", ben).ok()["title"] == f"{WORD} cup"
    # PostgreSQL stores a long text in a separate file.
    long_reason = " ".join([f"{WORD} {number:x}\U0001f3b2" for number in range(4096, 4220)])
    for who, claim in (
        (ada, {"match": match["id"], "round": 1, "reason": long_reason}),
        (olu, {"transfer": paid["id"], "claimant": ada.id, "reason": f"{WORD} said"}),
        (ada, {"reason": f"{WORD} dice"}),
    ):
        dispute = api.post("/v1/disputes", who, claim).ok()
        assert dispute["reason"] == claim["reason"]
        api.post(f"/v1/disputes/{dispute['id']}/notes", ada, {"note": f"{WORD} note"}).ok()

    said = {"memo": STAFF_WORD}
    for path, body in (
        (f"disputes/{dispute['id']}/ruling", {"decision": "rejected", "note": STAFF_WORD}),
        (f"disputes/{dispute['id']}/reopening", {"note": STAFF_WORD}),
        (f"disputes/{dispute['id']}/notes", {"note": STAFF_WORD, "internal": True}),
        (f"transfers/{paid['id']}/reversal", said),
        (f"matches/{api.create(ben)['id']}/cancellation", said),
        (f"tournaments/{cup['id']}/cancellation", said),
        (f"players/{ada.id}/suspension", said | {"suspended": True}),
        (f"players/{ada.id}/suspension", said | {"suspended": False}),
        (f"players/{ada.id}/ranking", said | {"ranked": False}),
        (f"players/{ada.id}/ranking", said | {"ranked": True}),
        ("grants", said | {"to": ada.id, "amount": 1}),
        ("reclaims", said | {"from": ada.id, "amount": 1}),
    ):
        reply = api.post(f"/v1/{path}", olu, body)
        assert "sha256" not in str(reply.ok()), path
    period = {"since": "2020-01-01", "until": paid["time"], "note": STAFF_WORD}
    assert api.post("/v1/audit/closings", api.auditor, period).ok()["note"] == STAFF_WORD
    return ada, ben, match


def files_of(api, request):
    """Returns every file of the store and its projections, apart from PostgreSQL's WAL."""
    files = [it for it in api.location.data.rglob("*") if it.is_file()]
    if url := api.location.url:
        cluster = request.getfixturevalue("cluster")
        cluster.run(url, "CHECKPOINT")
        ((folder,),) = cluster.run(
            url,
            "SELECT current_setting('data_directory') || '/base/' || oid FROM pg_database "
            "WHERE datname = current_database()",
        )
        files += Path(folder).iterdir()
    return files


def containing(files, word):
    found = []
    for file in files:
        with suppress(FileNotFoundError):  # A running server may have just replaced the file.
            found += [file.name] * (word.encode() in file.read_bytes())
    return found
