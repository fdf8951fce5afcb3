"""Narrates one match from the feed, and prompts the player at each of their turns."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import click

from ceelo_es.client import Client, FeedPage, Game, Match, NotSigned, Refused
from ceelo_es.client.terminal.auto_reveal import auto_reveal
from ceelo_es.client.terminal.prompts import agrees_to, ask_for_amount, ask_to_roll, say
from ceelo_es.client.terminal.terms import (
    RequestedTerms,
    check_names,
    choose_game,
    describe_terms,
    resolve,
)
from ceelo_es.domain.games.listing import describe
from ceelo_es.domain.games.registry import newest
from ceelo_es.domain.games.table import SEALED_ACTIONS
from ceelo_es.errors import Unusable
from ceelo_es.proof.caveats import SERVER_COULD_CHOOSE

_TURN_SECONDS_AGAINST_BOTS = 600
_SEALED_NOTICE = (
    "This table is sealed: nobody can know the dice until the bets are down. Stay connected. "
    "If this program cannot answer in time, you are out of the match, and may forfeit one round, "
    "at the largest of any payouts."
)
_SILENT_EVENTS = ("SeatSealed", "BetSigned", "LinkRevealed")
_INTERRUPTED = 130  # A shell reports Ctrl-C with this exit status.


class TerminalTable:
    def __init__(self, client: Client, url: str) -> None:
        self._client, self._url = client, url
        self._games = client.games()
        # The feed starts before the first command, so that no event is missed.
        self._feed: Iterator[FeedPage] = client.feed()

    def play_bots(self, terms: RequestedTerms) -> None:
        game, request = self._show_terms(terms, against_bots=True)
        # A separate start sends a seed after the commitment, so the server cannot choose the dice.
        self._play(self._client.start(self._client.create(game, **request)), narrated=0)

    def find_opponents(self, terms: RequestedTerms) -> None:
        game, request = self._show_terms(terms)
        self._play(self._client.quick_match(game, **request), narrated=0)

    def host_sealed(self, terms: RequestedTerms) -> None:
        game, request = self._show_terms(terms)
        say(_SEALED_NOTICE)
        match = self._client.create(game, **request | {"sealed": True})
        say(f"Others join at {self._url}/matches/{match.id} or with:")
        say(f"  ceelo play {self._url} --match {match.id}")
        self._play(match, narrated=0)

    def join_or_resume(self, id: str, must_be_sealed: bool) -> None:
        match = self._client.match(id)
        if must_be_sealed and not match.sealed:
            raise Unusable("That match is not sealed. Leave out --sealed to play it anyway.")
        if match.seat_of(self._client.id):
            self._play(match, narrated=match.version)
            return
        # A sealed match is described by this program's own rules, not by the server's word.
        game = describe(newest(match.rules)) if match.sealed else self._games[match.rules]
        say(describe_terms(game, match.options))
        if match.sealed:
            say(_SEALED_NOTICE)
        if agrees_to("Pay the buy-in and join?"):
            self._play(self._client.join(match), narrated=0)

    def _show_terms(
        self, terms: RequestedTerms, against_bots: bool = False
    ) -> tuple[Game, dict[str, Any]]:
        """Prints the terms, and returns the game and the request for such a match."""
        game = choose_game(self._games, terms)
        check_names(game, terms)
        request, options = resolve(self._client, game, terms)
        if against_bots:
            against = {"bots": options["seats"] - 1, "turn_seconds": _TURN_SECONDS_AGAINST_BOTS}
            terms = terms._replace(options={**against, **terms.options})
            request, options = resolve(self._client, game, terms)
        say(describe_terms(game, options))
        return game, request

    def _play(self, match: Match, narrated: int) -> None:
        """Plays to the end. The events up to version `narrated` need no narration."""
        try:
            while narrated < match.version or not match.ended:
                if narrated >= match.version and self._is_my_turn(match):
                    match = self._move(match)
                else:
                    if narrated >= match.version and match.status == "open":
                        say("Waiting for players. Ctrl-C leaves the table.")
                    match, narrated = self._narrate_next_page(match, narrated)
        except (KeyboardInterrupt, click.Abort):
            self._leave(match)
            raise SystemExit(_INTERRUPTED) from None
        except OSError:  # The terminal has gone, and its hang-up signal may never come.
            self._leave(match)
            raise
        self._print_summary(match)

    def _narrate_next_page(self, match: Match, narrated: int) -> tuple[Match, int]:
        """Prints the match's next events. Returns its latest state and the version narrated."""
        page = next(
            page for page in self._feed if any(item.event.stream == match.id for item in page.items)
        )
        for item in page.items:
            if item.event.stream == match.id and item.event.version > narrated:
                if item.event.type not in _SILENT_EVENTS:
                    say(item.says, bold=item.event.type in ("RoundStarted", "MatchFinished"))
                narrated = item.event.version
        current = page.matches.get(match.id)
        if current is None or not current.seat_of(self._client.id):
            raise Unusable(
                "You are no longer at that table. You may have left it from another device."
            )
        return max(match, current, key=lambda state: state.version), narrated

    def _is_my_turn(self, match: Match) -> bool:
        if match.status == "open":
            hosts = match.seats[0].player == self._client.id and not match.options["auto_start"]
            return hosts and len(match.seats) + match.options["bots"] == match.options["seats"]
        return match.mover is not None and match.mover.player == self._client.id

    def _move(self, match: Match) -> Match:
        with auto_reveal(self._client, match):
            amount = _prompt_for_move(match, self._games[match.rules])
        try:
            return self._client.move(match, amount) if match.turn else self._client.start(match)
        except Refused as refusal:
            if refusal.status not in (409, 412):
                raise
            say(f"Too late: {refusal.detail}")  # The turn timed out, and the server played it.
            return self._client.match(match)
        except NotSigned as refusal:
            if refusal.code != "already_signed":
                raise
            say(refusal.detail)
            return match

    def _leave(self, match: Match) -> None:
        """Leaves before it prints anything, since the terminal may be closed."""
        with suppress(Refused):
            if (current := self._client.match(match)).status == "open":
                self._client.post(f"/v1/matches/{match.id}/leave", if_match=current.version)
                say("")
                say("You have left the table, and any buy-in is refunded.")
                if match.tournament:
                    say("Sit down again in time, or the match is decided without you.")
                return
        missed = "the clock plays the turns that you miss"
        if match.sealed:
            missed = "you are out of it if you miss a reveal"
        say("")
        say(f"The match goes on, and {missed}. To go back to it:")
        say(f"  ceelo play {self._url} --match {match.id}")

    def _print_summary(self, match: Match) -> None:
        if match.tournament:
            say("The bracket shows who goes on, and your next table:")
            say(f"  {self._url}/tournaments/{match.tournament}")
        elif seat := match.seat_of(self._client.id):
            gain, balance = seat.stack - seat.buy_in, self._client.me().balance
            outcome = f"{'won' if gain > 0 else 'lost'} {abs(gain):,}" if gain else "broke even"
            say(f"You {outcome}, and have {balance:,} Ceelo Cash.")
        checked = self._client.verify(match)
        say(
            "Verified on this computer: the dice match the revealed seeds, and every payout "
            "follows the rules."
        )
        if SERVER_COULD_CHOOSE in checked:
            say(f"{SERVER_COULD_CHOOSE}.")
        if match.sealed:
            say("Every bet that a player chose, and every share of the dice, has their signature.")
        say(f"The replay: {self._url}/matches/{match.id}/replay")


def _prompt_for_move(match: Match, game: Game) -> int | None:
    """Prompts for the player's move. Returns the amount if the move is a bet."""
    turn, seat = match.turn, match.mover
    if turn is None or seat is None or turn.action in SEALED_ACTIONS:
        return None
    if turn.min is None or turn.max is None:
        ask_to_roll(turn.prompt)
        return None
    prompt, default = turn.prompt, turn.min
    if any(move.name == turn.action and move.is_cash for move in game.moves):
        prompt += f" You have {seat.stack:,}."
        default = min(turn.max, max(turn.min, seat.stack // 10))
    return ask_for_amount(
        f"{prompt} Type {turn.min:,} to {turn.max:,}", turn.min, turn.max, default
    )
