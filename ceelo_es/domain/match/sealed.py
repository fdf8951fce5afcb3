"""Dice scheme 2, of sealed matches: the players sign their bets, and each has part of the dice."""

from collections.abc import Sequence
from hashlib import sha256

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ceelo_es.domain.events import CLOCK, AnyEvent
from ceelo_es.domain.games import phrases
from ceelo_es.domain.games.options import Options
from ceelo_es.domain.games.table import REVEAL, ROLL, MatchEventData, Turn
from ceelo_es.domain.match import seals
from ceelo_es.domain.match.commands import Move, Seal
from ceelo_es.domain.match.core import MatchCore
from ceelo_es.domain.match.dice_scheme import DiceScheme
from ceelo_es.domain.match.events import BetSigned, LinkRevealed, SeatSealed
from ceelo_es.errors import Invalid

BAD_SIGNATURE = "bad_signature"
BAD_LINK = "bad_link"
_KEY_DIGITS_IN_A_SENTENCE = 16
_HEX = "32 bytes in lower-case hex"


class Sitting(Struct, frozen=True, gc=False):
    key: str
    chain: str
    link: str  # the latest that was revealed, or else the chain
    round: int = 0  # of that link
    signed_bets: int = 0
    reveals: int = 0
    earlier_chains: tuple[str, ...] = ()  # with which the same player sat down, and then left


class Seals(Struct, frozen=True, gc=False):
    digest: str
    sittings: dict[str, Sitting] = {}  # by player, since seats move up until the start


def is_sealed(match: MatchCore) -> bool:
    """By its dice, which in a false log may not be those that its options ask for."""
    return match.dice_scheme == SealedDice.number


def digest_of(match: MatchCore) -> str:
    state: Seals = match.scheme_state
    return state.digest


def sittings_of(match: MatchCore) -> list[Sitting | None]:
    """By seat. The host has none until the start."""
    state: Seals = match.scheme_state
    return [state.sittings.get(seat.player) for seat in match.seats]


def sitting_at(match: MatchCore, seat: int) -> Sitting:
    state: Seals = match.scheme_state
    return state.sittings[match.seats[seat].player]


def seed_at(match: MatchCore, seat: int) -> str:
    """The one that the seat's seal signs."""
    return match.seeds[seat] if match.seeds else match.seats[seat].seed


def signing_key_of(after: MatchCore, event: AnyEvent) -> str | None:
    """The key that made this move, if a player signed it."""
    if not is_sealed(after) or event.actor == CLOCK:
        return None
    if type(event.data) not in (*SealedDice.events, *after.game.moves.values()):
        return None
    sitting = sittings_of(after)[event.data.seat]
    return sitting.key if sitting else None


def terms_of_reveal(match: MatchCore) -> str:
    chains = (sitting.chain if sitting else "" for sitting in sittings_of(match))
    bank, bets = match.game.figures(match).bank, (seat.bet for seat in match.seats)
    return seals.terms_of_reveal(match.first, bank, chains, bets)


class SealedDice(DiceScheme):
    number = 2
    events = (SeatSealed, BetSigned, LinkRevealed)
    state_type = Seals

    def supports(self, options: Options) -> bool:
        return options.sealed

    def first_state(self, created: AnyEvent) -> Seals:
        return Seals(sha256(msgspec.json.encode(created)).hexdigest())

    def shares(self, match: MatchCore) -> Sequence[str]:
        return [it.link if it and it.round == match.round else "" for it in sittings_of(match)]

    def turn(self, match: MatchCore, due: Turn) -> Turn:
        if due.action == ROLL and not match.throws:
            for seat in match.game.to_reveal(match):
                if sitting_at(match, seat).round != match.round:
                    return Turn(seat, REVEAL)
        return due

    def seating_events(
        self, match: MatchCore, seat: int, seed: str, seal: Seal | None
    ) -> list[MatchEventData]:
        if seal is None:
            raise _bad_seal("Must be given: this match is sealed.")
        if not (seals.is_32_bytes(seal.key) and seals.is_32_bytes(seal.chain)):
            raise _bad_seal(f"Its key and its chain must each be {_HEX}.")
        if seals.has_small_order(seal.key):
            raise _bad_seal("Its key is of small order, so anyone could sign with it.")
        # Or whoever got the player's token could seat them again with their old seal.
        if seal.chain in _chains_used(match, seat):
            raise _bad_seal("Its chain was used for an earlier sitting in this match.")
        player, buy_in = match.seats[seat].player, match.options.buy_in
        terms = seals.terms_of_sitting(player, seed, buy_in, seal.chain, digest_of(match))
        said = seals.statement(match.id, 0, seals.SIT, terms)
        if not seals.is_signed(said, seal.key, seal.signature):
            raise _bad_seal(f"It must hold its key's signature, in lower-case hex, of {said}")
        return [SeatSealed(seat, seal.key, seal.chain, seal.signature)]

    def signature_events(self, match: MatchCore, seat: int, move: Move) -> list[MatchEventData]:
        if move.action == ROLL:
            return []
        sitting, reveals, signature = sitting_at(match, seat), move.action == REVEAL, move.signature
        if reveals:
            _check_link(move.link, sitting, match.round)
        terms = terms_of_reveal(match) if reveals else str(move.amount)
        said = seals.statement(match.id, match.round, move.action, terms)
        if not signature or not seals.is_signed(said, sitting.key, signature):
            raise Invalid(
                "signature",
                f"Must be by the key of seat {seat}, in lower-case hex, of {said}",
                BAD_SIGNATURE,
            )
        return [LinkRevealed(seat, move.link, signature) if reveals else BetSigned(seat, signature)]

    def evolve(self, match: MatchCore, fact: MatchEventData) -> Seals:
        assert isinstance(fact, SeatSealed | BetSigned | LinkRevealed)
        if isinstance(fact, SeatSealed):
            earlier = _chains_used(match, fact.seat)
            sitting = Sitting(fact.key, fact.chain, fact.chain, earlier_chains=earlier)
        elif isinstance(fact, BetSigned):
            sitting = sitting_at(match, fact.seat)
            sitting = replace(sitting, signed_bets=sitting.signed_bets + 1)
        else:
            sitting = sitting_at(match, fact.seat)
            sitting = replace(
                sitting, link=fact.link, round=match.round, reveals=sitting.reveals + 1
            )
        state: Seals = match.scheme_state
        return Seals(state.digest, {**state.sittings, match.seats[fact.seat].player: sitting})

    def narrate(self, match: MatchCore, fact: MatchEventData, names: phrases.Names) -> str:
        assert isinstance(fact, SeatSealed | BetSigned | LinkRevealed)
        name = names.seats[fact.seat]
        key = fact.key if isinstance(fact, SeatSealed) else sitting_at(match, fact.seat).key
        key = key[:_KEY_DIGITS_IN_A_SENTENCE]
        if isinstance(fact, SeatSealed):
            return f"{name} seals the seat with the key {key}…"
        if isinstance(fact, BetSigned):
            return f"{name} signs that with the key {key}…"
        return f"{name} reveals their link, a share of the dice, and signs the bets with {key}…"


def _chains_used(match: MatchCore, seat: int) -> tuple[str, ...]:
    before = sittings_of(match)[seat]
    return (*before.earlier_chains, before.chain) if before else ()


def _check_link(link: str, sitting: Sitting, round: int) -> None:
    """The refusal does not repeat the link, which may be that of a round to come."""
    if not seals.is_32_bytes(link):
        raise Invalid("link", f"Must be {_HEX}.", BAD_LINK)
    if seals.rounds_back(link, round - sitting.round) != sitting.link:
        raise Invalid("link", f"Must be the link of round {round} in the seat's chain.", BAD_LINK)


def _bad_seal(problem: str) -> Invalid:
    return Invalid("seal", problem, BAD_SIGNATURE)
