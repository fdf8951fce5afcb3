"""The options of a match: their defaults and their ranges."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from ceelo_es import limits
from ceelo_es.errors import Invalid

MOST_ROUNDS = 100
ACE_RULES = ("reroll", "loses")


class Options(Struct, frozen=True, omit_defaults=True, gc=False):
    """An option that the game does not have is None, and is left out of the JSON."""

    seats: int
    bots: int
    turn_seconds: int
    private: bool
    rounds: int
    buy_in: int
    stake: int | None = None
    banker_ace: str | None = None
    triple_aces_push: bool | None = None


_SHARED = {"seats": 2, "bots": 0, "turn_seconds": 60, "private": False}
_DEFAULTS: dict[str, dict[str, Any]] = {
    "ny": {**_SHARED, "rounds": 3, "stake": 0},
    "street": {
        **_SHARED,
        "rounds": 20,
        "buy_in": None,
        "banker_ace": "reroll",
        "triple_aces_push": False,
    },
}


def choose_options(rules: str, asked: Mapping[str, Any]) -> Options:
    """Fills in the defaults, and refuses what the game does not allow."""
    refuse_foreign_options(rules, asked)
    chosen = {**_DEFAULTS[rules], **asked}
    _within(chosen, "seats", 2, limits.SEATS)
    _within(chosen, "bots", 0, chosen["seats"] - 1)
    _within(chosen, "turn_seconds", 1, limits.TURN_SECONDS)
    if rules == "ny":
        if chosen["rounds"] not in (3, 5, 7):
            raise Invalid("rounds", "Must be 3, 5 or 7 in ny.")
        _within(chosen, "stake", 0, limits.STAKE)
        # Enough to lose every contest as the banker, so that nobody runs dry.
        chosen["buy_in"] = chosen["stake"] * chosen["rounds"] * (chosen["seats"] - 1)
    else:
        _within(chosen, "rounds", 1, MOST_ROUNDS)
        _within(chosen, "buy_in", 1, limits.STAKE)
        if chosen["banker_ace"] not in ACE_RULES:
            raise Invalid("banker_ace", "Must be reroll or loses.")
    if chosen["bots"] and chosen["buy_in"] > limits.PRACTICE_BUY_IN:
        raise Invalid(
            "stake" if rules == "ny" else "buy_in",
            f"A match with a bot is practice, so its buy-in must be at most "
            f"{limits.PRACTICE_BUY_IN}; this one's would be {chosen['buy_in']}.",
        )
    return Options(**chosen)


def refuse_foreign_options(rules: str, asked: Mapping[str, Any]) -> None:
    for name in asked:
        if name not in _DEFAULTS[rules]:
            known = ", ".join(_DEFAULTS[rules])
            raise Invalid(name, f"Not an option of {rules}, whose options are {known}.")


def asked_for(rules: str, options: Options) -> dict[str, Any]:
    """What a host would send to get these options."""
    return {name: getattr(options, name) for name in _DEFAULTS[rules]}


def _within(chosen: Mapping[str, Any], name: str, least: int, most: int) -> None:
    if chosen[name] is None or not least <= chosen[name] <= most:
        raise Invalid(name, f"Must be a whole number from {least} to {most}.")
