"""The course of play: all that follows from a legal move, up to the next person's turn."""

from typing import Protocol

from ceelo_es.events import BOT, CLOCK, AnyEvent, Fact, Stamp
from ceelo_es.match import events as e
from ceelo_es.match import side_bets
from ceelo_es.match.evolve import evolve
from ceelo_es.match.state import BANK, FADE, ROLL, Match, Turn
from ceelo_es.rules import odds, rolls
from ceelo_es.rules.games import Standing


class DiceSource(Protocol):
    """The committed dice in live play; the recorded ones when the rules are run again."""

    def first_banker(self, match: Match) -> int: ...

    def throw(self, match: Match) -> rolls.Dice: ...

    def reveal(self, match: Match) -> str: ...


# An event, and the match just before it.
Step = tuple[Match, AnyEvent]


class Dealer:
    """Works through one command. `match` is always the state after `steps`."""

    def __init__(self, match: Match, dice: DiceSource, stamp: Stamp) -> None:
        self.match = match
        self.steps: list[Step] = []
        self.stamp = stamp
        self._dice = dice

    def record(self, fact: Fact) -> None:
        before = self.match
        event = self.stamp.on(before.id, before.version + 1, fact)
        self.steps.append((before, event))
        self.match = evolve(before, event)

    def start(self, seeds: tuple[str, ...]) -> None:
        self.record(e.MatchStarted(seeds))
        self._open_round(self._dice.first_banker(self.match))

    def move(self, turn: Turn, amount: int) -> None:
        if turn.action == ROLL:
            self._roll(turn.seat)
        elif turn.action == BANK:
            self.record(e.BankPosted(turn.seat, amount))
        else:
            self.record(e.BetPlaced(turn.seat, amount))
            if self.match.turn is None:
                self._close_round()

    def take_turn(self, turn: Turn) -> None:
        """The clock's way of playing a seat: the least it may bet, or a roll to a decision."""
        if turn.action != ROLL:
            self.move(turn, turn.least or 0)
            return
        while not self._roll(turn.seat):
            pass

    def play_unattended_seats(self) -> None:
        """Bots and the seats of leavers act at once."""
        while turn := self.match.turn:
            seat = self.match.seats[turn.seat]
            if seat.bot:
                self.stamp = self.stamp.by(BOT)
                bets = turn.action == FADE or turn.least == 1
                self.move(turn, min(max(1, seat.stack // 10), turn.most or 0) if bets else 0)
            elif seat.left:
                self.stamp = self.stamp.by(CLOCK)
                self.take_turn(turn)
            else:
                return

    def cancel(self, reason: str) -> None:
        self._refund_side_bets()
        self._cash_out_everyone()
        seed = self._dice.reveal(self.match) if self.match.round else None
        self.record(e.MatchCancelled(reason, seed))

    def cash_out(self, seat: int) -> None:
        self.record(e.CashedOut(seat, self.match.seats[seat].player, self.match.cash_of(seat)))

    def _open_round(self, banker: int) -> None:
        self.record(e.RoundStarted(self.match.round + 1, banker))
        if not self.match.game.fades:
            for seat in self.match.in_the_game(after=banker)[:-1]:
                self.record(e.BetPlaced(seat, self.match.options.stake or 0))

    def _roll(self, seat: int) -> bool:
        """Throws once, and tells whether that was a decision."""
        match = self.match
        dice = self._dice.throw(match)
        result = rolls.RESULT_OF[dice]
        self.record(e.DiceRolled(seat, dice, result))
        if result == rolls.NO_POINT:
            return False
        for bet in match.side_bets:
            if bet.seat == seat and bet.on in rolls.DECISIVE:
                self.record(side_bets.settlement(bet, won=bet.on == result))
        if match.point is None:
            pushes = bool(match.options.triple_aces_push)
            call = rolls.bankers_roll(
                dice, ace_rerolled=match.ace_rerolled, triple_aces_push=pushes
            )
            challengers = match.contests
        else:
            call, challengers = rolls.challengers_roll(dice, match.point), (seat,)
        if call is not None and call != rolls.POINT:
            for challenger in challengers:
                self._settle(challenger, call)
            if not self.match.contests:
                self._close_round()
        return call is not None

    def _settle(self, challenger: int, outcome: str) -> None:
        match = self.match
        assert match.banker is not None
        stake = match.seats[challenger].bet
        self.record(e.ContestSettled(match.banker, challenger, outcome, stake))
        for bet in match.side_bets:
            if bet.seat == challenger and bet.on not in rolls.DECISIVE:
                won = (bet.on == odds.WINS) == (outcome == rolls.CHALLENGER)
                self.record(side_bets.settlement(bet, None if outcome == rolls.PUSH else won))

    def _close_round(self) -> None:
        self._refund_side_bets()
        self.record(e.RoundEnded(self.match.round, self._dice.reveal(self.match)))
        if self.match.game.seats_drop_out:
            for number, seat in enumerate(self.match.seats):
                if seat.left and not seat.cashed_out:
                    self.cash_out(number)
        match, banker = self.match, self.match.banker
        assert banker is not None
        playing = match.in_the_game(after=banker)
        only_bots = all(match.seats[seat].bot for seat in playing)
        if match.round == match.options.rounds or len(playing) < 2 or only_bots:
            self._finish()
            return
        takers = [seat for seat in match.takers if not match.seats[seat].left]
        reason = match.game.why_bank_passes(match.outcomes, bool(takers), match.seats[banker].left)
        if reason is not None:
            heir = takers[0] if reason == "taken" else playing[0]
            self.record(e.BankPassed(banker, heir, reason))
            banker = heir
        self._open_round(banker)

    def _finish(self) -> None:
        self._cash_out_everyone()
        standings = [Standing(seat.score, seat.stack, seat.left) for seat in self.match.seats]
        self.record(e.MatchFinished(self.match.game.winners(standings)))

    def _refund_side_bets(self) -> None:
        for bet in self.match.side_bets:
            self.record(side_bets.settlement(bet, won=None))

    def _cash_out_everyone(self) -> None:
        for number, seat in enumerate(self.match.seats):
            if not seat.cashed_out:
                self.cash_out(number)
