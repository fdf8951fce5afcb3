"""`python -m tests.simulator 0 999` makes the long run."""

import re
from collections import Counter

import pytest
from msgspec.structs import replace

from ceelo_es import system
from ceelo_es.application import rotation
from ceelo_es.application.commands import (
    AbandonMatch,
    AbandonTournament,
    ActOnDeadline,
    RecordRestore,
)
from ceelo_es.application.handlers.registry import HANDLERS
from ceelo_es.application.processes.notary import Notary
from ceelo_es.application.unit_of_work import UnitOfWork
from ceelo_es.domain.admin.rotation import KEY_KINDS
from ceelo_es.domain.catalog import EVOLVERS
from ceelo_es.domain.games.banked import Banked
from ceelo_es.domain.match import sealed
from ceelo_es.domain.players.events import SessionEnded
from ceelo_es.store.continuity import Continuity
from ceelo_es.store.keys import Keys
from ceelo_es.store.log_time import LogTime
from ceelo_es.store.receipts import Receipts
from ceelo_es.store.texts import Texts
from ceelo_es.store.writer import Transaction, Writer
from projections.engine.origins import Origins
from projections.scoreboard import SCOREBOARD
from tests.simulator.run import SEALED_PLAY, TOURNAMENT_PLAY, simulate
from tests.simulator.servers import FAULTS


@pytest.mark.long
def test_a_few_seeds_pass_and_meet_every_command_and_every_fault():
    seen, seed = Counter(), 0
    sent_by_others = {ActOnDeadline: "turns of the clock", RecordRestore: "restores"}
    sent = HANDLERS.keys() - {AbandonMatch, AbandonTournament}
    due = {*(sent_by_others.get(it, it.__name__) for it in sent), *TOURNAMENT_PLAY}
    due |= {*FAULTS, "stores gone back", "clock jumps", "spoilt caches", "repeats", "refusals"}
    due |= {"witnesses' 200", "witnesses' 409", "lost replies of witnesses", *SEALED_PLAY}
    due |= {*(f"rotations of the {kind} key" for kind in KEY_KINDS), "servers that lacked a key"}
    while seed < 5 or due - seen.keys():
        assert seed < 40, f"it never met {due - seen.keys()}"
        seen += simulate(seed)[0]
        seed += 1


def test_a_seed_gives_the_same_history_again():
    assert simulate(7) == simulate(7)


def mints_a_coin(patch):
    settled = Banked.apply_settlement

    def generous(game, table, data):
        (first, *others), play = settled(game, table, data)
        return (replace(first, stack=first.stack + 1), *others), play

    patch.setattr(Banked, "apply_settlement", generous)


def forgets_keys(patch):
    patch.setattr(Receipts, "add", lambda *_: None)


def does_not_save_a_lone_transfer(patch):
    def save(transaction, real=Transaction.save):
        if {event.type for event in transaction._events} == {"CashDebited", "CashCredited"}:
            transaction._events.clear()
            transaction._cache.aggregates.clear()
        real(transaction)

    patch.setattr(Transaction, "save", save)


def misses_the_other_servers_writes(patch):
    def checked(writer, known, head, changed):
        known.head = head
        return known

    patch.setattr(Writer, "_refresh_cache", checked)


def trusts_a_store_that_went_back(patch):
    patch.setattr(Continuity, "_is_stored", lambda *_: True)


def lets_the_logs_time_stand_still(patch):
    patch.setattr(LogTime, "now_micros", lambda time: max(time._last_event, system.now_micros()))


def counts_by_the_batch(patch):
    def project(db, batch, real=SCOREBOARD.project):
        real(db, batch)
        db.run("UPDATE totals SET wins = wins + 1")

    patch.setitem(vars(SCOREBOARD), "project", project)


def proves_from_the_wrong_size(patch):
    def consistency(notary, old, size, real=Notary.consistency):
        return real(notary, max(0, old - 1), size)

    patch.setattr(Notary, "consistency", consistency)


def forfeits_the_first_to_reveal(patch):
    patch.setattr(sealed, "has_any_reveal", lambda _: True)


def knocks_out_the_absent(patch):
    patch.setattr("ceelo_es.application.handlers.tournaments.REVISION", 1)


def uses_the_first_dice_key(patch):
    patch.setattr(Keys, "dice_key", lambda keys, _: keys.dice[0])


def leaves_old_tokens_working(patch):
    patch.setattr(rotation, "_end_derivable_tokens", lambda _: 0)


def keeps_a_revoked_session(patch):
    patch.setitem(EVOLVERS, SessionEnded, lambda it, event: replace(it, version=event.version))


def keeps_a_redacted_text(patch):
    patch.setattr(Texts, "redact", lambda *_: None)


def lets_a_deleted_player_keep_cash(patch):
    patch.setattr(UnitOfWork, "empty_deleted_wallet", lambda *_: None)


def erases_during_a_dispute(patch):
    patch.setattr("projections.erasures.disputed_among", lambda *_: set())


def closes_a_stale_statement(patch):
    patch.setattr(Transaction, "time_of_event_after", lambda *_: None)


def forgets_clubs(patch):
    patch.setattr(Origins, "club_of", lambda *_: None)


@pytest.mark.parametrize(
    ("plant", "said"),
    [
        (mints_a_coin, "cash is not conserved"),
        (forgets_keys, "applied twice|a repeat was refused"),
        (does_not_save_a_lone_transfer, "an acknowledged command is lost"),
        (
            misses_the_other_servers_writes,
            "UNIQUE constraint|IntegrityError|unavailable at the moment",
        ),
        (trusts_a_store_that_went_back, "a store that went back was written to|never ends"),
        # Deadlines and the intervals between requests to a witness both follow the log's time.
        (lets_the_logs_time_stand_still, "never finishes|witnesses has cosigned only"),
        (counts_by_the_batch, "the projection table 'totals' does not match the events"),
        (proves_from_the_wrong_size, "a witness refuses an honest log"),
        (forfeits_the_first_to_reveal, "a seat forfeits before any other has revealed"),
        (knocks_out_the_absent, "an entrant is knocked out"),
        (uses_the_first_dice_key, "seed"),
        (leaves_old_tokens_working, "a derivable token still works"),
        (keeps_a_revoked_session, "an ended session works|KeyError"),
        (keeps_a_redacted_text, "an erased text is stored"),
        (lets_a_deleted_player_keep_cash, "a deleted player has cash"),
        (erases_during_a_dispute, "a player is erased during a dispute"),
        (closes_a_stale_statement, "leaves out cash of its period"),
        (forgets_clubs, "a feed skips or adds an event"),
    ],
    ids=lambda it: getattr(it, "__name__", ""),
)
@pytest.mark.long
def test_a_planted_fault_is_caught_and_its_seed_fails_again(monkeypatch, plant, said):
    plant(monkeypatch)
    seed, failure = next(filter(None, map(failure_of, range(40))))
    assert re.search(f"^seed {seed} fails.*({said})", failure)
    assert failure_of(seed) == (seed, failure)


def failure_of(seed):
    try:
        simulate(seed)
    except AssertionError as failure:
        return seed, str(failure)
    return None
