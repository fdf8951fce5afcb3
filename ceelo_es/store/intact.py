"""Reading the whole log while holding it to its last checkpoint, for jobs that replace something.

It is far quicker than an audit, since it runs no rule. It finds any signed byte that has changed;
an event that is not yet signed need only be readable.
"""

from collections.abc import Iterator

from ceelo_es.domain.games.phrases import n_events
from ceelo_es.errors import Damaged
from ceelo_es.store.mapper import LogRow
from ceelo_es.store.store import Store
from ceelo_es.tlog.merkle import Frontier


def intact_leaves(store: Store) -> Iterator[list[bytes]]:
    """Pages of leaves. Only a log that is read to its end with no Damaged is known intact."""
    signed, tree = store.checkpoints.latest(), Frontier()
    signed_size = signed.size if signed else 0
    for rows in store.pages(store.head()):
        for row in rows:
            if tree.size >= signed_size or not _begins_as_usual(row):
                _read(store, tree.size, row)
            tree.append(row.state)
            if signed and tree.size == signed_size and tree.root() != signed.root:
                raise Damaged(f"The log up to position {tree.size - 1} is not what was signed.")
        yield [row.state for row in rows]
    if tree.size < signed_size:
        raise Damaged(f"The log has {n_events(tree.size)}, and {signed_size} were signed.")


def _begins_as_usual(row: LogRow) -> bool:
    """The root vouches for a signed leaf, and this for the columns beside it."""
    stream, version, leaf = row.originator_id, row.originator_version, row.state
    start = f'{{"stream":"{stream}","version":{version},"type":"{row.topic}"'
    return isinstance(leaf, bytes) and leaf.startswith(start.encode())


def _read(store: Store, position: int, row: LogRow) -> None:
    if not isinstance(row.state, bytes):
        raise Damaged(f"The event at position {position} is no longer bytes.")
    try:
        store.mapper.to_domain_event(row)
    except Damaged as damage:
        raise Damaged(f"The event at position {position} is damaged. {damage.detail}") from None
