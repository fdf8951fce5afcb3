"""The bodies of commands."""

from marshmallow import Schema, fields

from api.schemas.fields import Choice, Flag, Id, Pattern, Text, Whole, amount
from ceelo_es import limits
from ceelo_es.desk.dispute import REJECTED, UPHELD
from ceelo_es.match.decide import SEED_PATTERN
from ceelo_es.rules.games import GAMES
from ceelo_es.rules.odds import SIDE_BETS
from ceelo_es.rules.options import ACE_RULES, MOST_ROUNDS


def _memo(required: bool) -> Text:
    about = "One line. It stays in the log for good."
    return Text(limits.MEMO_CHARACTERS, about, required=required)


def _note(about: str) -> Text:
    about += " It stays in the log for good."
    return Text(limits.NOTE_CHARACTERS, about, lines=True, required=True)


class Nothing(Schema):
    pass


class Registration(Schema):
    name = fields.String(
        required=True, metadata={"description": "1 to 32 visible characters of any script."}
    )


class Renaming(Registration):
    forget = Flag("Also erase his former names.")


class Suspension(Schema):
    suspended = Flag("False lifts it.", required=True)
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


class NewMatch(Schema):
    rules = Choice(GAMES, "The game.", required=True)
    seats = Whole(2, limits.SEATS, "Default 2.")
    bots = Whole(0, limits.SEATS - 1, "Seats kept for bots. Default 0.")
    turn_seconds = Whole(1, limits.TURN_SECONDS, "Default 60.")
    private = Flag("Seen only by its players, staff, and holders of the invite.")
    rounds = Whole(1, MOST_ROUNDS, "ny: 3 (the default), 5 or 7. street: default 20.")
    stake = Whole(0, limits.STAKE, "ny only. Default 0, which plays for score alone.")
    buy_in = Whole(1, limits.STAKE, "street only, and required there.")
    banker_ace = Choice(ACE_RULES, "street only. Default reroll.")
    triple_aces_push = Flag("street only: a banker's 1-1-1 pushes every contest.")


class Seed(Schema):
    seed = Pattern(
        SEED_PATTERN,
        "Must be at most 64 of the characters A-Z, a-z, 0-9, _ and -.",
        "Your share of the dice's randomness. Make it fresh and random.",
    )


class Joining(Seed):
    invite = Text(100, "Needed for a private match.")


class Roll(Schema):
    round = Whole(1, MOST_ROUNDS, "Refuse with round_over if this round has ended.")


class Wager(Roll):
    amount = amount("From turn.min to turn.max.", least=0, required=True)


class NewSideBet(Roll):
    seat = Whole(0, limits.SEATS - 1, "Not your own.", required=True)
    on = Choice(SIDE_BETS, "The seat's next result, or how its contest ends.", required=True)
    amount = amount("From your wallet.", required=True)
    odds = Pattern(
        "[0-9]{1,9}/[1-9][0-9]{0,8}",
        "Must be a fraction like 31/5.",
        "Refuse with odds_changed if they are no longer these.",
    )


class Claim(Schema):
    match = Id("The match.", required=True)
    round = Whole(1, MOST_ROUNDS, "The round.", required=True)
    reason = _note("The complaint.")
    claimant = Id("The player for whom an operator opens it.")


class Ruling(Schema):
    decision = Choice((UPHELD, REJECTED), "It is final.", required=True)
    note = _note("The reasons, which the claimant sees.")
    compensation = amount("From the house, only when upheld.", least=0)
