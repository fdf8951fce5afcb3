"""Reading the whole log while holding it to its last checkpoint, for jobs that replace something.

It is far quicker than an audit, since it runs no rule. It finds any signed byte that has changed;
an event that is not yet signed need only be readable.
"""

from collections.abc import Iterator

from eventsourcing.persistence import StoredEvent

from ceelo_es.errors import Damaged
from ceelo_es.proof.merkle import Frontier
from ceelo_es.store.database import EVENTS, Row
from ceelo_es.store.store import Store


def intact_leaves(store: Store) -> Iterator[list[bytes]]:
    """Pages of leaves. Only a log that is read to its end with no Damaged is known intact."""
    signed, tree = store.checkpoints.latest(), Frontier()
    signed_size = signed.size if signed else 0
    for rows in _pages(store):
        for _, stream, version, topic, leaf in rows:
            if tree.size >= signed_size or not _begins_as_usual(leaf, stream, version, topic):
                _read(store, tree.size, StoredEvent(stream, version, topic, leaf))
            tree.append(leaf)
            if signed and tree.size == signed_size and tree.root() != signed.root:
                raise Damaged(f"The first {tree.size} events are not those that were signed.")
        yield [row[-1] for row in rows]
    if tree.size < signed_size:
        raise Damaged(f"The log has {tree.size} events, and {signed_size} were signed.")


def _pages(store: Store) -> Iterator[list[Row]]:
    id, after, head = store.db.notification_id, 0, store.head()
    sql = (
        f"SELECT {id}, originator_id, originator_version, topic, state FROM {EVENTS} "
        f"WHERE {id} > ? AND {id} <= ? ORDER BY {id} LIMIT 1000"
    )
    while rows := store.db.rows(sql, (after, head)):
        yield rows
        after = rows[-1][0]


def _begins_as_usual(leaf: object, stream: str, version: int, topic: str) -> bool:
    """The root vouches for a signed leaf, and this for the columns beside it."""
    start = f'{{"stream":"{stream}","version":{version},"type":"{topic}"'
    return isinstance(leaf, bytes) and leaf.startswith(start.encode())


def _read(store: Store, position: int, row: StoredEvent) -> None:
    if not isinstance(row.state, bytes):
        raise Damaged(f"The event at position {position} is no longer bytes.")
    try:
        store.mapper.to_domain_event(row)
    except Damaged as damage:
        raise Damaged(f"The event at position {position} is damaged. {damage.detail}") from None
