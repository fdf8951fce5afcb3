"""The schemas of request bodies.

OpenAPI names each schema after its class, and generated clients use those names, so a class that
is a route's body must not be renamed.
"""

from collections.abc import Container
from typing import Any

from marshmallow import Schema, ValidationError, fields, validates_schema

from api.schemas.fields import (
    Boolean,
    Choice,
    Id,
    Integer,
    NestedObject,
    Pattern,
    Text,
    TimestampText,
    amount,
    check_period,
)
from api.schemas.options import option_fields, tournament_fields
from ceelo_es import limits
from ceelo_es.domain.disputes.dispute import REJECTED, UPHELD
from ceelo_es.domain.games.odds import SIDE_BETS
from ceelo_es.domain.games.registry import NEWEST
from ceelo_es.domain.match import commands
from ceelo_es.domain.match.decide import SEED_PATTERN

# These ids are placeholders in the OpenAPI examples, which the reader replaces with real ones.
SOME_PLAYER = "00000000-0000-4000-8000-000000000000"
SOME_TRANSFER = "00000000-0000-4000-9000-000000000000"
SOME_MATCH = "00000000-0000-7000-8000-000000000000"
SEEDED = {"seed": "make-this-fresh-and-random"}


def _memo(required: bool) -> Text:
    description = "One line. It stays in the log for good."
    return Text(limits.MEMO_CHARACTERS, description, required=required)


def _note(description: str) -> Text:
    description += " It stays in the log for good."
    return Text(limits.NOTE_CHARACTERS, description, multiline=True, required=True)


class Nothing(Schema):
    """An empty body or query string."""


class Naming(Schema):
    name = fields.String(
        required=True, metadata={"description": "1 to 32 visible characters of any script."}
    )


class Registration(Naming):
    code = Text(limits.JOIN_CODE_CHARACTERS, "The server's join code, if it has one.")


class Renaming(Naming):
    forget = Boolean("Also erase their former names.")


class Suspension(Schema):
    suspended = Boolean("False lifts it.", required=True)
    memo = _memo(required=True)


class Ranking(Schema):
    ranked = Boolean("False takes them off every scoreboard.", required=True)
    memo = _memo(required=True)


class TokenReplacement(Schema):
    memo = _memo(required=False)


class Reversing(Schema):
    memo = _memo(required=True)


class Transfer(Schema):
    to = Id("The player who is paid.", required=True)
    amount = amount("Ceelo Cash.", required=True)
    memo = _memo(required=False)


class Grant(Transfer):
    memo = _memo(required=True)


class Reclaim(Schema):
    player = Id("The player who pays.", required=True, data_key="from")
    amount = amount("Ceelo Cash.", required=True)
    memo = _memo(required=True)


class Seeded(Schema):
    seed = Pattern(
        SEED_PATTERN,
        "Must be at most 64 of the characters A-Z, a-z, 0-9, _ and -.",
        "Your share of the randomness. Make it fresh and random.",
    )


def _new_match_schema(name: str, exclude: Container[str] = ()) -> type[Schema]:
    options = option_fields(lambda option: option.name not in exclude)
    return type(name, (Seeded,), {"rules": Choice(NEWEST, "The game.", required=True), **options})


NewMatch = _new_match_schema("NewMatch")
QuickMatch = _new_match_schema("QuickMatch", exclude=("private", "guests", "bots", "sealed"))
_TITLE = Text(limits.TITLE_CHARACTERS, "One line. It stays in the log for good.", required=True)
NewTournament = Schema.from_dict({"title": _TITLE, **tournament_fields()}, name="NewTournament")


def _hex(description: str) -> fields.String:
    """The domain checks the format, so a malformed value and a wrong one get the same error."""
    return fields.String(metadata={"description": f"{description} In lower-case hex."})


class Seal(Schema):
    key = _hex("Your Ed25519 public key, the same in every match.")
    chain = _hex("The end of this sitting's hash chain.")
    signature = _hex("Of the sitting.")


class Seed(Seeded):
    seal = NestedObject(
        Seal, commands.Seal, "Only, and always, at a sealed table. See docs/proofs.md."
    )


class Joining(Seed):
    invite = Text(100, "Needed for a private match.")


class InRound(Schema):
    round = Integer(1, limits.ROUNDS, "Refuse with round_over if this round has ended.")


class Roll(InRound):
    until = Choice(("result",), "Throw until your turn is decided, and not just once.")


class Wager(InRound):
    amount = amount("From turn.min to turn.max.", minimum=0, required=True)
    signature = _hex("Only, and always, in a sealed match: of the amount.")


class Reveal(InRound):
    link = _hex("Your chain's link for this round.")
    signature = _hex("Of the round's first seat, its bank, and every chain and bet.")


class NewSideBet(InRound):
    seat = Integer(0, limits.SEATS - 1, "Not your own.", required=True)
    on = Choice(SIDE_BETS, "The seat's next result, or how its contest ends.", required=True)
    amount = amount("From your wallet.", required=True)
    odds = Pattern(
        "[0-9]{1,9}/[1-9][0-9]{0,8}",
        "Must be a fraction like 31/5.",
        "Refuse with odds_changed if they are no longer these.",
    )


class Claim(Schema):
    match = Id("With `round`: the match.")
    round = Integer(1, limits.ROUNDS, "With `match`: the round.")
    transfer = Id("A transfer that the claimant paid or was paid.")
    about = Id("Another player.")
    partner = Id("With `about`: a player with whom they are said to act.", data_key="with")
    since = TimestampText("With `about`, or with no subject: the period's start. Inclusive.")
    until = TimestampText("Its end. Exclusive. Default: whenever the evidence is read.")
    reason = _note("The complaint.")
    claimant = Id("The player for whom an operator opens it.")

    @validates_schema
    def _check_subject(self, claim: dict[str, Any], **_: Any) -> None:
        for given, needed in (("match", "round"), ("round", "match"), ("partner", "about")):
            if given in claim and needed not in claim:
                raise ValidationError(
                    f"Must be given with `{given.replace('partner', 'with')}`.", needed
                )
        subjects = [name for name in ("match", "transfer", "about") if name in claim]
        if len(subjects) > 1:
            raise ValidationError(
                f"Must not be given with `{subjects[0]}`: a dispute is about one thing.",
                subjects[1],
            )
        for end in ("since", "until"):
            if end in claim and subjects not in ([], ["about"]):
                raise ValidationError(f"Must not be given with `{subjects[0]}`.", end)
        check_period(claim)


class NewNote(Schema):
    note = _note("The claimant and staff see it.")


class Ruling(Schema):
    decision = Choice(
        (UPHELD, REJECTED), "It stands unless an operator reopens the dispute.", required=True
    )
    note = _note("The reasons, which the claimant sees.")
    compensation = amount("From the house, only when upheld.", minimum=0)
