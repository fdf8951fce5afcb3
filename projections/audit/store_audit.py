"""`ceelo audit`, which checks a store's checkpoints, rules, books, names, text and projections."""

import heapq
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from operator import attrgetter

from ceelo_es.domain.admin.restoration import StoreRestored
from ceelo_es.domain.admin.rotation import SIGNING, KeyRotated
from ceelo_es.domain.games.phrases import counted, n_events
from ceelo_es.errors import CeeloError, Damaged, TooNew
from ceelo_es.progress import Progress, ignore_progress
from ceelo_es.proof.log_check import LogCheck
from ceelo_es.proof.notices import NOTICE
from ceelo_es.store.checkpoints import Halt
from ceelo_es.store.continuity import WentBack
from ceelo_es.store.mapper import LogRow
from ceelo_es.store.store import Store
from ceelo_es.tlog.merkle import Frontier
from ceelo_es.tlog.notes import Checkpoint, VerifierKey
from ceelo_es.tlog.policy import Policy
from ceelo_es.workers import worker_count
from projections.audit.comparison import start_comparison
from projections.audit.erasable_data import ErasableDataCheck


def audit(
    store: Store,
    kept: Checkpoint | None = None,
    policy: Policy | None = None,
    progress: Progress = ignore_progress,
    cores: int = 1,
) -> list[str]:
    """Returns a line for each check that passed, or raises Damaged.

    `kept` is a checkpoint that the user saved earlier, and that the log must extend. Damage to the
    store halts signing, and a later audit that passes resumes it.
    """
    own_key = VerifierKey.parse(store.meta()["verifier_key"])
    keys = Policy((own_key, *_recorded_keys(store)))
    # A wrong key or checkpoint file from the user fails the audit, but must not halt signing.
    if policy and policy.logs and not set(policy.logs) & set(keys.logs):
        raise Damaged(
            f"The store signs with the key {own_key}, and has never signed with the key that you "
            "gave."
        )
    if kept:
        keys.key_of(kept)
    halt = store.checkpoints.halted()
    required = [*map(Checkpoint.parse, halt.kept if halt else ())]
    if kept and kept.origin == own_key.name and kept not in required:
        required.append(kept)
    # The projections take longer than the log, so they get the first worker.
    workers = worker_count(cores, store.head())
    try:
        with (
            start_comparison(store, in_worker=workers > 0) as compare,
            closing(LogCheck(workers=max(workers - 1, 0))) as check,
        ):
            checked = _check_log(
                store, check, keys, required, lambda done, total: progress(done, 2 * total)
            )
            summary, broken = compare(lambda done, total: progress(total + done, 2 * total))
        checked.append(summary)
    except Damaged as damage:
        store.checkpoints.halt(Halt(damage.detail, tuple(note.text for note in required)))
        raise
    if halt:
        store.checkpoints.resume()
        checked.append("signing was halted by an earlier failure, and now resumes")
    try:
        store.continuity.begin(own_key.name)
        store.continuity.check()
    except WentBack as lost:
        raise Damaged(f"{lost.detail} ({lost.extra['cause']})") from None
    # A broken projection has served no wrong data, so it does not halt signing either.
    if broken:
        name, cause = next(iter(broken.items()))
        raise Damaged(f"The log is sound, but the projection {name!r} is broken: {cause}")
    if kept and kept.origin != own_key.name:
        _check_from_before_a_restore(store, kept)
    if policy and policy.needs_witnesses:
        checked += _check_witnessed(store, replace(policy, logs=keys.logs))
    if kept:
        checked.append(
            f"the log extends the kept checkpoint of {n_events(kept.size)}: it only adds to that "
            "history"
        )
    return checked


def _check_witnessed(store: Store, policy: Policy) -> list[str]:
    """Checks that a checkpoint has its quorum. `_check_log` has already checked its root.

    A failure here does not halt signing, because the witnesses may just be unreachable.
    """
    cosignatures, origin = store.cosignatures, policy.logs[0].name
    found = cosignatures.witnessed(origin, policy) if cosignatures.exist() else None
    if found is None:
        raise Damaged(
            "The log is sound, but none of its checkpoints has the policy's quorum of witnesses."
        )
    checked, latest = policy.check(found), store.checkpoints.latest()
    if latest and latest.size > found.size:
        later = counted(latest.size - found.size, "later event has", "later events have")
        checked.append(
            f"{NOTICE}{later} no quorum of witnesses yet, so the policy is met only for the "
            "earlier events"
        )
    return checked


def _recorded_keys(store: Store) -> list[VerifierKey]:
    """Returns the keys that signed the log before each restore or rotation."""
    keys = []
    with suppress(CeeloError):  # If an event cannot be read, `_check_log` reports that.
        for data in (event.data for event in store.of_type(StoreRestored, KeyRotated)):
            if type(data) is StoreRestored:
                keys.append(VerifierKey.parse(data.old_key))
            elif data.key == SIGNING:
                keys += map(VerifierKey.parse, (data.old_id, data.new_id))
    return keys


def _check_log(
    store: Store,
    check: LogCheck,
    keys: Policy,
    required: Sequence[Checkpoint],
    progress: Progress,
) -> list[str]:
    # A running server may sign, and the operator may rotate the key, so these are read together.
    with store.db.snapshot():
        on_file = store.checkpoints.on_file()
        own_key = VerifierKey.parse(store.meta()["verifier_key"])
        latest, head = store.checkpoints.latest(), store.head()
    keys = keys.with_logs([own_key])
    by_size = attrgetter("size")
    stored = store.checkpoints.up_to(latest.size if latest else -1)
    notes = heapq.merge(
        stored, sorted([*required, *filter(None, [on_file])], key=by_size), key=by_size
    )
    tree = Frontier()
    note = next(notes, None)
    verified = 0  # The size of the last checkpoint that matched.
    signed = 0  # The size of the last checkpoint of the current key that matched.
    erasable_data = ErasableDataCheck(store)
    first_signed: dict[str, Checkpoint] = {}  # The first checkpoint of each key, by origin.
    too_new: CeeloError | None = None

    def check_reached_checkpoints() -> None:
        nonlocal note, verified, signed
        while note and note.size <= tree.size:
            keys.key_of(note)
            if note.root != tree.root():
                hint = f" {too_new.detail}" if too_new else ""
                raise Damaged(
                    f"The events from position {verified} to {tree.size - 1} are not those that "
                    f"were signed: one was changed or removed.{hint}"
                )
            first_signed.setdefault(note.origin, note)
            signed = tree.size if note.origin == own_key.name else signed
            note, verified = next(notes, None), tree.size

    check_reached_checkpoints()
    for row in check.read_ahead(store.scan(head), _leaf_of):
        if not isinstance(row.state, bytes):
            raise Damaged(
                f"The event at position {tree.size} was changed: it is no longer stored as binary "
                "data."
            )
        try:
            if too_new is None:
                check.add(event := store.mapper.to_domain_event(row), tree)
                erasable_data.add(event)
        except TooNew as error:
            # This is raised at the end, unless a checkpoint shows that the event was edited.
            too_new = error
        tree.append(row.state)
        if note and note.size <= tree.size:
            check_reached_checkpoints()
        if tree.size % 1000 == 0:
            progress(row.id, head)
    if note:
        raise Damaged(
            f"The log has {n_events(tree.size)}, but a signed checkpoint covers {note.size}: "
            "events are missing."
        )
    if too_new:
        raise too_new
    log_checks = check.finish(own_key)
    for first in first_signed.values():
        check.restorations.check_signed_after(first)
    unsigned = "; that key has not signed the rest yet" if signed < tree.size else ""
    return [
        f"checkpoints signed by the log key {own_key.name} cover {signed} of the log's "
        f"{n_events(tree.size)}, and the stored events match them{unsigned}",
        *log_checks,
        *erasable_data.finish(),
    ]


def _leaf_of(row: LogRow) -> bytes:
    """`_check_log` refuses a row that is not binary, once it has reached that row."""
    return row.state if isinstance(row.state, bytes) else b""


def _check_from_before_a_restore(store: Store, kept: Checkpoint) -> None:
    """Checks a checkpoint of a retired key.

    A failure here does not halt signing. The events after the backup were lost with the old store,
    and the new key has signed nothing false.
    """
    if not store.extends(kept):
        raise Damaged(
            f"The log does not extend the kept checkpoint of {n_events(kept.size)}: the store was "
            "restored from a backup that does not contain all of those events."
        )
