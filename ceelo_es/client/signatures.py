"""Signs a player's commands at a sealed table, and refuses to when signing would be unsafe.

A command that the rules would refuse is sent unsigned. The server then explains the refusal, and
the player is not bound to its terms.
"""

from typing import Any

from msgspec.structs import asdict

from ceelo_es.client.match_tracker import NotSigned, false_table
from ceelo_es.client.secret import Secret
from ceelo_es.client.vault import Signed, Vault
from ceelo_es.domain.games.table import READY, REVEAL
from ceelo_es.domain.match import sealed, seals
from ceelo_es.domain.match.state import OPEN, Match

Fields = dict[str, Any]


def for_sitting(vault: Vault, player: str, match: Match, seed: str) -> Fields:
    if match.status != OPEN:
        return {}
    secret, digest = Secret(vault.keep_secret(player), player), sealed.digest_of(match)
    chains = _other_chains(match, 0) if match.seat_of(player) == 0 else None
    vault.record(player, match.id, Signed(digest, chains, 0, seals.SIT, seed), _check_may_follow)
    return {"seal": asdict(secret.seal(match, seed))}


def for_move(
    vault: Vault, player: str, match: Match, round: int, action: str, amount: int | None
) -> Fields:
    turn, seat = match.turn, match.seat_of(player)
    if turn is None or (turn.seat, turn.action, match.round) != (seat, action, round):
        return {}
    if action == READY:
        # A device that could not reveal must let the ready check fail, which costs nothing.
        _secret_of_seat(vault, player, match, turn.seat)
        return {}
    is_bet = action != REVEAL
    if is_bet and not (
        type(amount) is int and (turn.min_amount or 0) <= amount <= (turn.max_amount or 0)
    ):
        return {}
    secret = _secret_of_seat(vault, player, match, turn.seat)
    terms = str(amount) if is_bet else sealed.terms_of_reveal(match)
    signed = Signed(sealed.digest_of(match), _other_chains(match, turn.seat), round, action, terms)
    vault.record(player, match.id, signed, _check_may_follow)
    link = {} if is_bet else {"link": secret.link(match, sealed.seed_at(match, turn.seat), round)}
    return {"signature": secret.sign(match.id, round, action, terms), **link}


def _secret_of_seat(vault: Vault, player: str, match: Match, seat: int) -> Secret:
    stored, sitting = vault.secret_of(player), sealed.sitting_at(match, seat)
    secret = Secret(stored, player) if stored else None
    if secret is None or secret.key != sitting.key:
        raise NotSigned(
            "no_secret",
            f"Nothing was signed: your seat was sealed with the key {sitting.key}, whose secret "
            f"is not in {vault.path}. Play from the device or vault that you joined with.",
        )
    if secret.link(match, sealed.seed_at(match, seat), 0) != sitting.chain:
        raise false_table("your seat's chain is not the one that you made for this match.")
    return secret


def _other_chains(match: Match, seat: int) -> tuple[str, ...]:
    sittings = enumerate(sealed.sittings_of(match))
    return tuple(sitting.chain for number, sitting in sittings if sitting and number != seat)


def _check_may_follow(last: Signed, new: Signed) -> None:
    """Raises NotSigned unless `new` repeats the last signature or comes later in the match.

    A revealed link discloses all the links before it, so going back would leak the dice.
    """
    if new.digest != last.digest:
        raise false_table("the match's digest has changed since you joined.")
    if new.action == last.action == seals.SIT:
        return  # No link has been revealed yet, and each sitting has its own chain.
    if _stage(new) < _stage(last):
        raise false_table(
            f"it asks you to {new.action} in round {new.round}, after you signed to {last.action} "
            f"in round {last.round}."
        )
    if last.chains not in (None, new.chains):
        raise false_table("the other seats' chains have changed since you last signed.")
    if _stage(new) > _stage(last) or (new.action, new.terms) == (last.action, last.terms):
        return
    if new.action == REVEAL:
        raise false_table(f"it asks again for your link of round {new.round}, with different bets.")
    raise NotSigned(
        "already_signed",
        f"You have already signed to {last.action} {int(last.terms):,} in round {last.round}, and "
        "the server may have that signature. You can only send the same amount again.",
    )


def _stage(signed: Signed) -> tuple[int, bool]:
    return signed.round, signed.action == REVEAL
