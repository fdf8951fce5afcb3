"""Tampers with a store as an operator could, with the database's password or the keys too."""

import json
from base64 import b64encode

from ceelo_es.application.callers import THE_SYSTEM
from ceelo_es.application.commands import RecordRestore
from ceelo_es.domain.texts import REFERENCE_PREFIX
from ceelo_es.tlog import merkle
from ceelo_es.tlog.notes import Signer

CHEAT = Signer("cheat/1", bytes(32))


def drop_guards(store, table="stored_events"):
    if store.location.url:
        store.db.run(f"ALTER TABLE {table} DISABLE TRIGGER USER")
    for verb in () if store.location.url else ("update", "delete"):
        store.db.run(f"DROP TRIGGER IF EXISTS {table}_guard_{verb}")


def log_of(store, after=0):
    return [json.loads(row.state) for row in store.scan(store.head(), after)]


def log_with_text(store, after=0):
    """Puts each text in place of its reference, as a response does."""
    log, texts = log_of(store, after), dict(store.db.rows("SELECT digest, text FROM user_texts"))
    for data in (event["data"] for event in log):
        for field, value in data.items():
            if isinstance(value, str) and value.startswith(REFERENCE_PREFIX):
                data[field] = texts.get(value.removeprefix(REFERENCE_PREFIX), "")
    return log


def first(events, type, **data):
    return next(e for e in events if e["type"] == type and data.items() <= e["data"].items())


def overwrite(store, event):
    drop_guards(store)
    sql = "UPDATE stored_events SET state = ? WHERE originator_id = ? AND originator_version = ?"
    store.db.run(sql, (json.dumps(event).encode(), event["stream"], event["version"]))


def delete(store, event):
    drop_guards(store)
    sql = "DELETE FROM stored_events WHERE originator_id = ? AND originator_version = ?"
    store.db.run(sql, (event["stream"], event["version"]))


def flip_outcome(events):
    settled = first(events, "ContestSettled")
    data = settled["data"]
    data["outcome"] = "challenger" if data["outcome"] == "banker" else "banker"
    return settled


def claim_a_restore(api, old_key=str(CHEAT.verifier), size=0):
    tree = merkle.Frontier()
    for row in api.store.scan(api.store.head()):
        tree.append(row.state)
    api.services.bus.handle(THE_SYSTEM, RecordRestore(old_key, tree.size + size, tree.root()))


def subtree(leaves, span):
    """Hashes a subtree by RFC 9162's recursive definition, not by the product's algorithm."""
    start, end = span
    if end - start == 1:
        return merkle.leaf_hash(leaves[start])
    middle = start + 2 ** ((end - start - 1).bit_length() - 1)
    return merkle.node_hash(subtree(leaves, (start, middle)), subtree(leaves, (middle, end)))


def _signed(events):
    leaves = [json.dumps(event, separators=(",", ":")).encode() for event in events]
    return leaves, CHEAT.sign(len(leaves), subtree(leaves, (0, len(leaves)))).text


def signed_bundle(events):
    leaves, checkpoint = _signed(events)
    entries = [
        {
            "index": index,
            "leaf": b64encode(leaf).decode(),
            "proof": [
                b64encode(subtree(leaves, span)).decode()
                for span in merkle.inclusion_path(index, len(leaves))
            ],
        }
        for index, leaf in enumerate(leaves)
    ]
    bundle = {"format": 1, "match": events[0]["stream"], "checkpoint": checkpoint}
    return json.dumps({**bundle, "entries": entries})


def signed_export(events):
    leaves, checkpoint = _signed(events)
    lines = [{"index": i, "leaf": b64encode(leaf).decode()} for i, leaf in enumerate(leaves)]
    return "".join(json.dumps(x) + "\n" for x in [{"format": 1, "checkpoint": checkpoint}, *lines])
