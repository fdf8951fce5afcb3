"""Reads the whole log and checks it against its last checkpoint, before a backup or a rebuild.

This is much faster than an audit, because it runs no game rules. It detects a change to any signed
byte. An event that is not yet signed only has to be readable.
"""

from collections.abc import Iterator

from ceelo_es.domain.games.phrases import n_events
from ceelo_es.errors import Damaged
from ceelo_es.store.mapper import LogRow
from ceelo_es.store.store import Store
from ceelo_es.tlog.merkle import Frontier
from ceelo_es.tlog.notes import Checkpoint


def intact_leaves(store: Store) -> Iterator[list[bytes]]:
    """Yields pages of leaves. The log is known to be intact only if this ends without Damaged."""
    return leaves_matching(store, store.checkpoints.latest())


def leaves_matching(store: Store, signed: Checkpoint | None) -> Iterator[list[bytes]]:
    """Works like `intact_leaves`, with a checkpoint that the caller has read."""
    tree = Frontier()
    signed_size = signed.size if signed else 0
    for rows in store.pages(store.head()):
        for row in rows:
            if tree.size >= signed_size or not _columns_match_leaf(row):
                _check_readable(store, tree.size, row)
            tree.append(row.state)
            if signed and tree.size == signed_size and tree.root() != signed.root:
                raise Damaged(
                    f"The log up to position {tree.size - 1} does not match its signed checkpoint."
                )
        yield [row.state for row in rows]
    if tree.size < signed_size:
        raise Damaged(
            f"The log has {n_events(tree.size)}, but a signed checkpoint covers {signed_size}."
        )


def _columns_match_leaf(row: LogRow) -> bool:
    """Checks the other columns without parsing the leaf, since the root covers only the leaf."""
    stream, version, leaf = row.originator_id, row.originator_version, row.state
    start = f'{{"stream":"{stream}","version":{version},"type":"{row.topic}"'
    return isinstance(leaf, bytes) and leaf.startswith(start.encode())


def _check_readable(store: Store, position: int, row: LogRow) -> None:
    if not isinstance(row.state, bytes):
        raise Damaged(
            f"The event at position {position} was changed: it is no longer stored as binary data."
        )
    try:
        store.mapper.to_domain_event(row)
    except Damaged as damage:
        raise Damaged(f"The event at position {position} is damaged. {damage.detail}") from None
