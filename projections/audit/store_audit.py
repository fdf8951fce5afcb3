"""`ceelo audit`: the whole store against its checkpoints, the rules, the books and itself."""

import heapq
from collections.abc import Sequence
from contextlib import closing, nullcontext, suppress
from dataclasses import replace
from functools import partial
from operator import attrgetter

from ceelo_es.domain.admin.restoration import StoreRestored
from ceelo_es.domain.catalog import describe
from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.games.phrases import counted, n_events
from ceelo_es.domain.players.player import PlayerRegistered, PlayerRenamed
from ceelo_es.errors import CeeloError, Damaged, TooNew
from ceelo_es.progress import Progress, ignore_progress
from ceelo_es.proof.log_check import LogCheck
from ceelo_es.proof.notices import NOTICE
from ceelo_es.store.checkpoints import Halt
from ceelo_es.store.continuity import WentBack
from ceelo_es.store.names import name_digest
from ceelo_es.store.store import Store
from ceelo_es.tlog.merkle import Frontier
from ceelo_es.tlog.notes import Checkpoint, VerifierKey
from ceelo_es.tlog.policy import Policy
from projections.audit.comparison import check_projections
from projections.audit.worker import comparing_meanwhile


def audit(
    store: Store,
    kept: Checkpoint | None = None,
    policy: Policy | None = None,
    progress: Progress = ignore_progress,
    on_two_cores: bool = False,
) -> list[str]:
    """Tells what was checked, or raises Damaged. A failure halts signing; a pass resumes it."""
    own = VerifierKey.parse(store.meta()["verifier_key"])
    keys = _retired_keys(store) | {own.name: own}
    # Somebody's mistaken file or key fails the audit, but is no reason to halt the server.
    if policy and policy.logs and not set(policy.logs) & set(keys.values()):
        raise Damaged(f"The store signs with {own}, and never did with the key given.")
    if kept:
        keys.get(kept.origin, own).open(kept.text)
    halt = store.checkpoints.halted()
    held_to = [*map(Checkpoint.parse, halt.kept if halt else ())]
    if kept and kept.origin == own.name and kept not in held_to:
        held_to.append(kept)
    try:
        in_turn = nullcontext(partial(check_projections, store))
        with comparing_meanwhile(store) if on_two_cores else in_turn as compare:
            with closing(LogCheck()) as check:
                checked = _check_log(
                    store, check, own, keys, held_to, lambda done, total: progress(done, 2 * total)
                )
            compared, broken = compare(lambda done, total: progress(total + done, 2 * total))
        checked.append(compared)
    except Damaged as damage:
        store.checkpoints.halt(Halt(damage.detail, tuple(note.text for note in held_to)))
        raise
    if halt:
        store.checkpoints.resume()
        checked.append("signing was halted, and now resumes")
    try:
        store.continuity.check()
    except WentBack as lost:
        raise Damaged(f"{lost.detail} ({lost.extra['cause']})") from None
    # A broken projection has said nothing false, so it is no reason to halt either.
    if broken:
        name, cause = next(iter(broken.items()))
        raise Damaged(f"The log is sound, but the projection {name!r} is broken: {cause}")
    if kept and kept.origin != own.name:
        _check_from_before_a_restore(store, kept)
    if policy and policy.needs_witnesses:
        checked += _check_witnessed(store, replace(policy, logs=(own,)))
    if kept:
        checked.append(f"the log extends the kept checkpoint of {n_events(kept.size)}")
    return checked


def _check_witnessed(store: Store, policy: Policy) -> list[str]:
    """Witnesses who are away are no reason to halt. The pass over the log checked the root."""
    cosignatures, origin = store.cosignatures, policy.logs[0].name
    found = cosignatures.witnessed(origin, policy) if cosignatures.exist() else None
    if found is None:
        raise Damaged("The log is sound, but none of its checkpoints has the policy's quorum.")
    checked, latest = policy.check(found), store.checkpoints.latest()
    if latest and latest.size > found.size:
        later = counted(latest.size - found.size, "later event has", "later events have")
        checked.append(f"{NOTICE}{later} no quorum, so nobody else vouches for them")
    return checked


def _retired_keys(store: Store) -> dict[str, VerifierKey]:
    with suppress(CeeloError):  # the pass over the log reports an event that cannot be read
        keys = [VerifierKey.parse(event.data.old_key) for event in store.of_type(StoreRestored)]
        return {key.name: key for key in keys}
    return {}


def _check_log(
    store: Store,
    check: LogCheck,
    own: VerifierKey,
    keys: dict[str, VerifierKey],
    held_to: Sequence[Checkpoint],
    progress: Progress,
) -> list[str]:
    # The checkpoints first: while a server runs, the log can only have grown since.
    filed, latest = store.checkpoints.on_file(), store.checkpoints.latest()
    by_size = attrgetter("size")
    stored = store.checkpoints.up_to(latest.size if latest else -1)
    notes = heapq.merge(
        stored, sorted([*held_to, *filter(None, [filed])], key=by_size), key=by_size
    )
    head, tree = store.head(), Frontier()
    note, sound, signed = next(notes, None), 0, 0
    named: dict[str, AnyEvent] = {}
    first_signed: dict[str, Checkpoint] = {}  # by each key
    fault: CeeloError | None = None

    def reach_checkpoints() -> None:
        nonlocal note, sound, signed
        while note and note.size <= tree.size:
            keys.get(note.origin, own).open(note.text)
            if note.root != tree.root():
                hint = f" {fault.detail}" if fault else ""
                raise Damaged(
                    f"The events from position {sound} to {tree.size - 1} are not those that "
                    f"were signed: one was changed or removed.{hint}"
                )
            first_signed.setdefault(note.origin, note)
            signed = tree.size if note.origin == own.name else signed
            note, sound = next(notes, None), tree.size

    reach_checkpoints()
    for row in store.scan(head):
        if not isinstance(row.state, bytes):
            raise Damaged(f"The event at position {tree.size} was changed: it is no longer bytes.")
        try:
            if fault is None:
                check.add(event := store.mapper.to_domain_event(row), tree)
                if type(event.data) in (PlayerRegistered, PlayerRenamed):
                    named[event.stream] = event
        except TooNew as error:
            fault = error  # unless the next checkpoint shows that the leaf was edited
        tree.append(row.state)
        if note and note.size <= tree.size:
            reach_checkpoints()
        if tree.size % 1000 == 0:
            progress(row.id, head)
    if note:
        raise Damaged(
            f"The log has {n_events(tree.size)}, and {note.size} were signed: some are gone."
        )
    if fault:
        raise fault
    played = check.finish(own)
    for first in first_signed.values():
        check.restorations.check_signed_after(first)
    _check_names(store, named)
    return [
        f"{signed} of {counted(tree.size, 'event is', 'events are')} under checkpoints signed by "
        f"{own.name}, all intact",
        *played,
        f"{counted(len(named), 'name is that which', 'names are those that')} the events record",
    ]


def _check_names(store: Store, named: dict[str, AnyEvent]) -> None:
    sql = "SELECT player, version, salt, name FROM names WHERE present IS NOT NULL AND player IN"
    rows = {row[0]: row for row in store.db.rows_among(sql, list(named))}
    for player, event in named.items():
        _, version, salt, name = rows.get(player, (player, event.version, "", ""))
        if version != event.version:  # renamed while this audit ran, or so the row claims
            event = next(iter(store.stream(player, version - 1, version)), event)
        if name_digest(salt, name) != getattr(event.data, "name_digest", None):
            raise Damaged(f"The name on record is not the one given by {describe(event)}.")


def _check_from_before_a_restore(store: Store, kept: Checkpoint) -> None:
    """What a lost store signed after its backup is gone, and the new key is not at fault."""
    if not store.extends(kept):
        raise Damaged(
            f"The log does not extend the kept checkpoint of {n_events(kept.size)}: the store was "
            "restored from a backup that does not hold them all."
        )
