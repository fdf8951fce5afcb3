"""Dice scheme 2, for sealed matches. Players sign their bets, and each contributes to the dice."""

from collections.abc import Sequence
from hashlib import sha256

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ceelo_es.domain.events import CLOCK, AnyEvent
from ceelo_es.domain.games import phrases
from ceelo_es.domain.games.options import Options
from ceelo_es.domain.games.table import READY, REVEAL, ROLL, MatchEventData, Turn
from ceelo_es.domain.match import seals
from ceelo_es.domain.match.commands import Move, Seal
from ceelo_es.domain.match.core import MatchCore
from ceelo_es.domain.match.dice_scheme import DiceScheme
from ceelo_es.domain.match.events import BetSigned, LinkRevealed, SeatReady, SeatSealed
from ceelo_es.errors import Invalid

BAD_SIGNATURE = "bad_signature"
BAD_LINK = "bad_link"
_SIGNED_EVENTS = (SeatSealed, BetSigned, LinkRevealed)
_NARRATED_KEY_DIGITS = 16
_HEX_FORMAT = "32 bytes in lower-case hex"


class Sitting(Struct, frozen=True, gc=False):
    """One player's seal, and what they have signed and revealed with it."""

    key: str
    chain: str
    link: str  # The latest revealed link or, before the first reveal, the chain.
    round: int = 0  # The round that `link` belongs to.
    signed_bets: int = 0
    reveals: int = 0
    # The chains that this player used in this match before leaving and sitting down again.
    earlier_chains: tuple[str, ...] = ()


class Seals(Struct, frozen=True, gc=False):
    """The state of dice scheme 2. `digest` is the SHA-256 of the MatchCreated leaf."""

    digest: str
    # The key is the player's id, because seat numbers can change before the start.
    sittings: dict[str, Sitting] = {}
    last_ready: int = 0  # The last seat that is ready. The host is ready by starting the match.


def is_sealed(match: MatchCore) -> bool:
    """Returns whether the match uses sealed dice. In a forged log, its options may disagree."""
    return match.dice_scheme == SealedDice.number


def digest_of(match: MatchCore) -> str:
    state: Seals = match.scheme_state
    return state.digest


def sittings_of(match: MatchCore) -> list[Sitting | None]:
    """Returns each seat's sitting. The host's is None until the match starts."""
    state: Seals = match.scheme_state
    return [state.sittings.get(seat.player) for seat in match.seats]


def sitting_at(match: MatchCore, seat: int) -> Sitting:
    state: Seals = match.scheme_state
    return state.sittings[match.seats[seat].player]


def seed_at(match: MatchCore, seat: int) -> str:
    """Returns the player's seed that the seat's seal signs."""
    return match.seeds[seat] if match.seeds else match.seats[seat].seed


def has_any_reveal(match: MatchCore) -> bool:
    """Returns whether a seat has revealed its link in this round."""
    return any(sitting and sitting.round == match.round for sitting in sittings_of(match))


def signing_key_of(after: MatchCore, event: AnyEvent) -> str | None:
    """Returns the public key that signed this move, or None if no player signed it."""
    if not is_sealed(after) or event.actor == CLOCK:
        return None
    if type(event.data) not in (*_SIGNED_EVENTS, *(move.event for move in after.game.moves)):
        return None
    sitting = sittings_of(after)[event.data.seat]
    return sitting.key if sitting else None


def terms_of_reveal(match: MatchCore) -> str:
    """Returns the description of the round's bets that a player signs with a reveal."""
    chains = (sitting.chain if sitting else "" for sitting in sittings_of(match))
    bank, bets = match.game.figures(match).bank, (seat.bet for seat in match.seats)
    return seals.terms_of_reveal(match.first, bank, chains, bets)


class SealedDice(DiceScheme):
    number = 2
    events = (*_SIGNED_EVENTS, SeatReady)
    state_type = Seals

    def supports(self, options: Options) -> bool:
        return options.sealed

    def first_state(self, created: AnyEvent) -> Seals:
        return Seals(sha256(msgspec.json.encode(created)).hexdigest())

    def shares(self, match: MatchCore) -> Sequence[str]:
        return [
            sitting.link if sitting and sitting.round == match.round else ""
            for sitting in sittings_of(match)
        ]

    def opening_turn(self, match: MatchCore) -> Turn | None:
        seat = match.scheme_state.last_ready + 1
        is_due = match.game.forgives_absence and seat < len(match.seats)
        return Turn(seat, READY) if is_due else None

    def turn(self, match: MatchCore, game_turn: Turn) -> Turn:
        if game_turn.action == ROLL and not match.throws:
            for seat in match.game.sealing.to_reveal(match):
                if sitting_at(match, seat).round != match.round:
                    return Turn(seat, REVEAL)
        return game_turn

    def seating_events(
        self, match: MatchCore, seat: int, seed: str, seal: Seal | None
    ) -> list[MatchEventData]:
        if seal is None:
            raise _bad_seal("Must be given: this match is sealed.")
        if not (seals.is_32_bytes(seal.key) and seals.is_32_bytes(seal.chain)):
            raise _bad_seal(f"The seal's key and chain must each be {_HEX_FORMAT}.")
        if seals.has_small_order(seal.key):
            raise _bad_seal(
                "The seal's key is a point of small order, so anyone could sign with it. Generate "
                "another key."
            )
        # Without this check, someone who stole the player's token could seat them again by
        # replaying their old seal.
        if seal.chain in _chains_used(match, seat):
            raise _bad_seal(
                "The seal's chain was already used when you joined this match before. Make a new "
                "chain."
            )
        player, buy_in = match.seats[seat].player, match.options.buy_in
        terms = seals.terms_of_sitting(player, seed, buy_in, seal.chain, digest_of(match))
        statement = seals.statement(match.id, 0, seals.SIT, terms)
        if not seals.is_signed(statement, seal.key, seal.signature):
            raise _bad_seal(
                f"The seal must have its key's signature, in lower-case hex, of {statement}"
            )
        return [SeatSealed(seat, seal.key, seal.chain, seal.signature)]

    def signature_events(self, match: MatchCore, seat: int, move: Move) -> list[MatchEventData]:
        if move.action == ROLL:
            return []
        if move.action == READY:
            return [SeatReady(seat)]
        sitting, reveals, signature = sitting_at(match, seat), move.action == REVEAL, move.signature
        if reveals:
            _check_link(move.link, sitting, match.round)
        terms = terms_of_reveal(match) if reveals else str(move.amount)
        statement = seals.statement(match.id, match.round, move.action, terms)
        if not signature or not seals.is_signed(statement, sitting.key, signature):
            raise Invalid(
                "signature",
                f"Must be a signature by the key of seat {seat}, in lower-case hex, of {statement}",
                BAD_SIGNATURE,
            )
        return [LinkRevealed(seat, move.link, signature) if reveals else BetSigned(seat, signature)]

    def evolve(self, match: MatchCore, data: MatchEventData) -> Seals:
        state: Seals = match.scheme_state
        if isinstance(data, SeatReady):
            return replace(state, last_ready=data.seat)
        assert isinstance(data, _SIGNED_EVENTS)
        if isinstance(data, SeatSealed):
            earlier = _chains_used(match, data.seat)
            sitting = Sitting(data.key, data.chain, data.chain, earlier_chains=earlier)
        elif isinstance(data, BetSigned):
            sitting = sitting_at(match, data.seat)
            sitting = replace(sitting, signed_bets=sitting.signed_bets + 1)
        else:
            sitting = sitting_at(match, data.seat)
            sitting = replace(
                sitting, link=data.link, round=match.round, reveals=sitting.reveals + 1
            )
        return replace(state, sittings={**state.sittings, match.seats[data.seat].player: sitting})

    def narrate(self, match: MatchCore, data: MatchEventData, names: phrases.Names) -> str:
        if isinstance(data, SeatReady):
            return f"{names.seats[data.seat]} is ready."
        assert isinstance(data, _SIGNED_EVENTS)
        name = names.seats[data.seat]
        key = data.key if isinstance(data, SeatSealed) else sitting_at(match, data.seat).key
        key = key[:_NARRATED_KEY_DIGITS]
        if isinstance(data, SeatSealed):
            return f"{name} seals the seat with the key {key}…"
        if isinstance(data, BetSigned):
            return f"{name} signs that move with the key {key}…"
        return f"{name} reveals their link, a share of the dice, and signs the bets with {key}…"


def _chains_used(match: MatchCore, seat: int) -> tuple[str, ...]:
    before = sittings_of(match)[seat]
    return (*before.earlier_chains, before.chain) if before else ()


def _check_link(link: str, sitting: Sitting, round: int) -> None:
    """Refuses a link that is not the seat's link for this round.

    The error does not include the link, because it might be the secret link of a future round.
    """
    if not seals.is_32_bytes(link):
        raise Invalid("link", f"Must be {_HEX_FORMAT}.", BAD_LINK)
    if seals.rounds_back(link, round - sitting.round) != sitting.link:
        raise Invalid("link", f"Must be the link of round {round} in the seat's chain.", BAD_LINK)


def _bad_seal(problem: str) -> Invalid:
    return Invalid("seal", problem, BAD_SIGNATURE)
