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
from api.schemas.options import ChoosesGame, game_fields, tournament_fields
from api.schemas.queries import MAX_INTEGER
from ceelo_es import limits
from ceelo_es.domain.disputes.dispute import REJECTED, UPHELD
from ceelo_es.domain.games.odds import SIDE_BETS
from ceelo_es.domain.match import commands
from ceelo_es.domain.match.decide import SEED_PATTERN

# These values are placeholders in the OpenAPI examples, which the reader replaces with real ones.
SOME_PLAYER = "00000000-0000-4000-8000-000000000000"
SOME_TRANSFER = "00000000-0000-4000-9000-000000000000"
SOME_MATCH = "00000000-0000-7000-8000-000000000000"
SOME_POSITION = 1234
SOME_ID_TOKEN = "HEADER.CLAIMS.SIGNATURE"
SEEDED = {"seed": "make-this-fresh-and-random"}

_ERASABLE = "The text can be erased later, but never changed."
_NAME_DESCRIPTION = (
    f"The player's name, which has 1 to {limits.NAME_CHARACTERS} visible characters of any "
    "script. An emoji, or a letter with its accents, counts as one character. A name gets 409 "
    "`name_taken` if it looks like another player's name, or differs from it only in case, "
    "character width or keyboard layout. A name gets 422 if it imitates the house, the clock, a "
    "bot, staff or an account, or if it mixes look-alike letters of different scripts in one "
    "word."
)


def _memo(required: bool) -> Text:
    description = f"One line of text that gives the reason. {_ERASABLE}"
    return Text(limits.MEMO_CHARACTERS, description, required=required)


def _note(description: str) -> Text:
    description += f" {_ERASABLE}"
    return Text(limits.NOTE_CHARACTERS, description, multiline=True, required=True)


class Nothing(Schema):
    """An empty body or query string."""


class Naming(Schema):
    name = fields.String(required=True, metadata={"description": _NAME_DESCRIPTION})


class Registration(Naming):
    code = Text(
        limits.JOIN_CODE_CHARACTERS,
        "The server's join code. It is required only if the operator has set one.",
    )


class Renaming(Naming):
    forget = Boolean(
        "If true, the player's former names are also erased from the store. Only an operator can "
        "do that. Every proof stays valid. The names remain in earlier backups, and in any text "
        "where someone typed them. See docs/reference/accounts.md."
    )


class NewSession(Schema):
    device = Text(
        limits.DEVICE_CHARACTERS, "A label for the list of sessions, such as `Safari on iPhone`."
    )


class IdToken(Schema):
    id_token = fields.String(
        required=True,
        metadata={"description": "An OpenID Connect ID token from one of the server's providers."},
    )
    nonce = Text(
        limits.NONCE_CHARACTERS,
        "The nonce that your app sent to the provider. If you give it, the token must contain it.",
    )


class SignIn(IdToken, NewSession, Registration):
    name = fields.String(
        metadata={"description": f"{_NAME_DESCRIPTION} It is required only for a new player."}
    )


class Redacting(Schema):
    position = Integer(0, MAX_INTEGER, "The position of the event in the log.", required=True)
    memo = _memo(required=True)


class NewClosing(Schema):
    since = TimestampText("The start of the period, inclusive.", required=True)
    until = TimestampText("The end of the period, exclusive. It must be past.", required=True)
    note = Text(limits.NOTE_CHARACTERS, f"A remark on the period. {_ERASABLE}", multiline=True)
    size = Integer(
        0,
        MAX_INTEGER,
        "The `size` of the statement that you read. The default is the whole log so far.",
    )
    root = Pattern(
        "[A-Za-z0-9+/]{43}=",
        "Must be a root hash in base64.",
        "The `root` of the statement that you read. It needs `size`.",
    )

    @validates_schema
    def _check(self, body: dict[str, Any], **_: Any) -> None:
        if body["until"] <= body["since"]:
            raise ValidationError("Must be after `since`.", "until")
        if "root" in body and "size" not in body:
            raise ValidationError("Must be given with `root`.", "size")


class Suspension(Schema):
    suspended = Boolean(
        "Send true to suspend the player, or false to lift the suspension.", required=True
    )
    memo = _memo(required=True)


class Ranking(Schema):
    ranked = Boolean(
        "Send false to take the player off every scoreboard, or true to put them back.",
        required=True,
    )
    memo = _memo(required=True)


class TokenReplacement(Schema):
    memo = _memo(required=False)
    unlink = Boolean(
        "If true, all the player's linked identities are removed too. Use it after a theft, since "
        "the thief may have linked their own."
    )


class Reversing(Schema):
    memo = _memo(required=True)
    even_if_compensated = Boolean(
        "If true, the transfer is reversed even if a ruling has already paid compensation for it."
    )


class Cancelling(Schema):
    memo = _memo(required=True)


class Blocking(Schema):
    player = Id("The id of the other player.", required=True)
    blocked = Boolean("Send true to block the player, or false to unblock them.", required=True)


class Transfer(Schema):
    to = Id("The id of the player who receives the cash.", required=True)
    amount = amount("The amount of cash to pay.", required=True)
    memo = _memo(required=False)


class Grant(Transfer):
    memo = _memo(required=True)


class Reclaim(Schema):
    player = Id(
        "The id of the player from whose wallet the cash is taken.", required=True, data_key="from"
    )
    amount = amount("The amount of cash to take.", required=True)
    memo = _memo(required=True)


class Seeded(Schema):
    seed = Pattern(
        SEED_PATTERN,
        "Must be at most 64 of the characters A-Z, a-z, 0-9, _ and -.",
        "Your contribution to the randomness of the dice, or of a tournament's draw. Generate a "
        "new seed for each request, from a secure random source. It has up to 64 characters from "
        "`A-Z a-z 0-9 _ -`.",
    )


def _new_match_schema(name: str, exclude: Container[str] = ()) -> type[Schema]:
    options = game_fields(lambda option: option.name not in exclude, "Otherwise it is required.")
    return type(name, (Seeded, ChoosesGame), dict(options))


NewMatch = _new_match_schema("NewMatch")
QuickMatch = _new_match_schema("QuickMatch", exclude=("private", "guests", "bots", "sealed"))
_TITLE = Text(
    limits.TITLE_CHARACTERS, f"The tournament's title, on one line. {_ERASABLE}", required=True
)
NewTournament = Schema.from_dict({"title": _TITLE, **tournament_fields()}, name="NewTournament")


def _hex(description: str) -> fields.String:
    """The domain checks the format, so a malformed value and a wrong one get the same error."""
    return fields.String(metadata={"description": f"{description} Write it in lowercase hex."})


class Seal(Schema):
    key = _hex("Your Ed25519 public key. Use the same key in every match.")
    chain = _hex(
        "The last hash of your hash chain, which commits you to your link for every round. Use a "
        "new chain each time that you take a seat."
    )
    signature = _hex(
        "Your signature of the `sit` message, which covers your player id, seed, buy-in and "
        "chain, and the match's `digest`."
    )


class Seed(Seeded):
    seal = NestedObject(
        Seal,
        commands.Seal,
        "Your public key and hash chain for this match, with your signature. A sealed match "
        "requires a seal, and any other match refuses one. The host sends it with `start`. See "
        "docs/reference/sealed-matches.md.",
    )


class Joining(Seed):
    invite = Text(100, "The invite to a private match. A guest does not need it.")


class InRound(Schema):
    round = Integer(
        1,
        limits.ROUNDS,
        "The round that this request is meant for. The request fails with 409 `round_over` if "
        "that round has ended, and with 409 `wrong_round` if it has not begun.",
    )


class Roll(InRound):
    until = Choice(
        ("result",),
        "Send `result` to keep throwing until your turn is decided. By default the dice are "
        "thrown once.",
    )


class Wager(InRound):
    amount = amount(
        "The amount of the move. It must be from `turn.min` to `turn.max` in the match's state.",
        minimum=0,
        required=True,
    )
    signature = _hex(
        "Your signature of the amount. A sealed match requires it, and any other match refuses it."
    )


class Reveal(InRound):
    link = _hex("The link of your hash chain for this round. It is required.")
    signature = _hex(
        "Your signature of the round's `first` seat, its `bank`, and every seat's `chain` and "
        "`bet`. It is required."
    )


class NewSideBet(InRound):
    seat = Integer(
        0,
        limits.SEATS - 1,
        "The number of the seat that you bet on. It must not be your own seat.",
        required=True,
    )
    on = Choice(
        SIDE_BETS,
        "The outcome that you bet on. A bet on a result, such as `trips`, is decided by the "
        "seat's next throw that has a result, and is refunded if the seat is bust or the round "
        "ends first. A bet on `wins` or `loses` is decided by the seat's contest with the banker, "
        "and is refunded on a push.",
        required=True,
    )
    amount = amount(
        "The stake, which comes from your wallet. It must be large enough to win at least 1.",
        required=True,
    )
    odds = Pattern(
        "[0-9]{1,60}/[1-9][0-9]{0,59}",
        "Must be a fraction like 31/5.",
        "The odds that you expect, such as `31/5`. If the current odds are different, the request "
        "fails with 409 `odds_changed`.",
    )


class Claim(Schema):
    match = Id("The id of the disputed match.")
    round = Integer(
        1,
        limits.ROUNDS,
        "The number of the disputed round of `match`. Omit it to dispute the whole match.",
    )
    tournament = Id("The id of the disputed tournament, which the claimant hosted or entered.")
    transfer = Id("The id of the disputed transfer. The claimant must be its payer or its payee.")
    about = Id("The id of the player whom the claimant accuses.")
    partner = Id(
        "The id of a second accused player, who is said to collude with the first. Give it only "
        "together with `about`.",
        data_key="with",
    )
    since = TimestampText(
        "The start of the period that the evidence covers, inclusive. Only a dispute about a "
        "player, or about the claimant's own account, has a period."
    )
    until = TimestampText(
        "The end of the period that the evidence covers, exclusive. By default the period ends at "
        "the time when the evidence is read."
    )
    reason = _note("The complaint, in the claimant's words.")
    claimant = Id(
        "The id of the player who complains. An operator must give it, and a player can omit it."
    )

    @validates_schema
    def _check_subject(self, claim: dict[str, Any], **_: Any) -> None:
        if "round" in claim and "match" not in claim:
            raise ValidationError("Must be given with `round`.", "match")
        if "partner" in claim and "about" not in claim:
            raise ValidationError("Must be given with `with`.", "about")
        subjects = [name for name in ("match", "tournament", "transfer", "about") if name in claim]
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
    note = _note("The text of the note.")
    internal = Boolean(
        "If true, only staff can read the note. Only an operator can add such a note, and not "
        "with a reopening. By default the claimant can read it too."
    )


class Assignment(Schema):
    assignee = Id(
        "The id of an operator, or null to assign the dispute to nobody.", load_default=None
    )


class Ruling(Schema):
    decision = Choice(
        (UPHELD, REJECTED),
        "Send `upheld` if the claimant is right, and `rejected` otherwise. The decision is final "
        "unless an operator reopens the dispute.",
        required=True,
    )
    note = _note("The reasons for the decision, which the claimant can read.")
    compensation = amount(
        "The cash that the house pays to the claimant. Only an upheld dispute can be compensated. "
        "The default is 0.",
        minimum=0,
    )
    even_if_repaid = Boolean(
        "If true, the compensation for a transfer is paid even if that transfer was reversed, or a "
        "ruling has already paid for it."
    )
