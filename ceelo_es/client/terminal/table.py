"""One match, told from the feed, with a question at each of your turns."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

import click

from ceelo_es.client import Client, FeedPage, Match, NotSigned, Refused
from ceelo_es.client.terminal.auto_reveal import revealing_meanwhile
from ceelo_es.client.terminal.prompts import ask_for_amount, ask_to_roll, say
from ceelo_es.errors import Unusable

_TURN_SECONDS_AGAINST_BOTS = 600
_QUESTIONS = {"bank": "Put into the bank", "fade": "Fade (bet against the bank)"}
_SEALED = (
    "This table is sealed: nobody can know the dice until the bets are down. Stay connected, "
    "since you forfeit each round in which this program cannot answer in time."
)
_UNTOLD = ("SeatSealed", "BetSigned", "LinkRevealed")
_INTERRUPTED = 130  # as a shell reports Ctrl-C


class TerminalTable:
    def __init__(self, client: Client, url: str) -> None:
        self._client, self._url = client, url
        self._news: Iterator[FeedPage] = client.feed()  # from before the first command

    def play_bots(self, rules: str, options: Mapping[str, int]) -> None:
        against = {"bots": options["seats"] - 1, "turn_seconds": _TURN_SECONDS_AGAINST_BOTS}
        # Not auto_start: a seed given after the commitment leaves the server no choice of dice.
        self._play(self._client.start(self._client.create(rules, **options, **against)), told=0)

    def find_opponents(self, rules: str, options: Mapping[str, int]) -> None:
        self._play(self._client.quick_match(rules, **options), told=0)

    def host_sealed(self, rules: str, options: Mapping[str, int]) -> None:
        say(_SEALED)
        match = self._client.create(rules, **options, sealed=True)
        say(f"Others join at {self._url}/matches/{match.id} or with:")
        say(f"  ceelo play {self._url} --match {match.id}")
        self._play(match, told=0)

    def go_back_to(self, id: str, must_be_sealed: bool) -> None:
        match = self._client.match(id)
        if must_be_sealed and not match.sealed:
            raise Unusable("That match is not sealed. Leave out --sealed to play it all the same.")
        if match.seat_of(self._client.id):
            self._play(match, told=match.version)
        else:
            if match.sealed:
                say(_SEALED)
            self._play(self._client.join(match), told=0)

    def _play(self, match: Match, told: int) -> None:
        """`told` is the version up to which nothing more needs saying."""
        try:
            while told < match.version or not match.ended:
                if told >= match.version and self._takes_a_turn(match):
                    match = self._move(match)
                else:
                    if told >= match.version and match.status == "open":
                        say("Waiting for players. Ctrl-C leaves the table.")
                    match, told = self._hear(match, told)
        except (KeyboardInterrupt, click.Abort):
            self._walk_away(match)
            raise SystemExit(_INTERRUPTED) from None
        self._sum_up(match)

    def _hear(self, match: Match, told: int) -> tuple[Match, int]:
        page = next(
            page for page in self._news if any(it.event.stream == match.id for it in page.items)
        )
        for item in page.items:
            if item.event.stream == match.id and item.event.version > told:
                if item.event.type not in _UNTOLD:
                    say(item.says, bold=item.event.type in ("RoundStarted", "MatchFinished"))
                told = item.event.version
        present = page.matches.get(match.id)
        if present is None or not present.seat_of(self._client.id):
            raise Unusable("You have left that table, from somewhere else.")
        return max(match, present, key=lambda state: state.version), told

    def _takes_a_turn(self, match: Match) -> bool:
        if match.status == "open":
            hosts = match.seats[0].player == self._client.id and not match.options["auto_start"]
            return hosts and len(match.seats) + match.options["bots"] == match.options["seats"]
        return match.mover is not None and match.mover.player == self._client.id

    def _move(self, match: Match) -> Match:
        with revealing_meanwhile(self._client, match):
            amount = _ask(match)
        try:
            return self._client.move(match, amount) if match.turn else self._client.start(match)
        except Refused as refusal:
            if refusal.status not in (409, 412):
                raise
            say(f"Too late: {refusal.detail}")  # the clock has played the turn
            return self._client.match(match)
        except NotSigned as refusal:
            if refusal.code != "already_signed":
                raise
            say(refusal.detail)
            return match

    def _walk_away(self, match: Match) -> None:
        say("")
        with suppress(Refused):
            if (present := self._client.match(match)).status == "open":
                self._client.post(f"/v1/matches/{match.id}/leave", if_match=present.version)
                say("You have left the table, with your buy-in.")
                if match.tournament:
                    say("Sit down again in time, or you are out of the tournament.")
                return
        missed = "you forfeit the rounds" if match.sealed else "the clock plays the turns"
        say(f"The match goes on, and {missed} that you miss. To go back to it:")
        say(f"  ceelo play {self._url} --match {match.id}")

    def _sum_up(self, match: Match) -> None:
        if match.tournament:
            say("The bracket shows who goes on, and your next table:")
            say(f"  {self._url}/tournaments/{match.tournament}")
        elif seat := match.seat_of(self._client.id):
            gain, balance = seat.stack - seat.buy_in, self._client.me().balance
            outcome = f"{'won' if gain > 0 else 'lost'} {abs(gain)}" if gain else "broke even"
            say(f"You {outcome}, and have {balance} Ceelo Cash.")
        self._client.verify(match)
        say("Verified here: the dice follow from the seeds, and every payout from the rules.")
        if match.sealed:
            say("Every bet that a player made, and every share of the dice, has their signature.")
        say(f"The replay: {self._url}/matches/{match.id}/replay")


def _ask(match: Match) -> int | None:
    """Waits for your move. Gives its amount, if it is a bet."""
    turn, seat = match.turn, match.mover
    if turn is None or seat is None or turn.action == "reveal":
        return None
    if turn.min is None or turn.max is None:
        ask_to_roll(
            f"Your roll, against a point of {match.point}." if match.point else "Your roll."
        )
        return None
    question = f"{_QUESTIONS.get(turn.action, 'Bet')}, {turn.min} to {turn.max}"
    usual = min(turn.max, max(turn.min, seat.stack // 10))
    prompt = f"You have {seat.stack}, and the bank is {match.bank}. {question}"
    return ask_for_amount(prompt, turn.min, turn.max, usual)
