"""Checks that absence costs no cash. It reads raw JSON, with none of the product's code.

Cash may move between players only by dice, by their own transfer, by one forfeited round for each
sealed seat, or because an operator suspended a tournament's entrant.
"""

from collections import Counter, defaultdict


class AbsenceCheck:
    def __init__(self):
        self._tables, self._cups = defaultdict(_Table), {}
        self._suspended_by_command = {}

    def follow(self, events):
        for event in events:
            type, stream, data = event["type"], event["stream"], event["data"]
            if type == "SuspensionChanged" and data["suspended"]:
                assert event["actor"].startswith("staff:")
                self._suspended_by_command[event["command"]] = stream
            elif type == "CashDebited" and data["kind"] == "transfer":
                assert event["actor"] == stream, "a transfer was not made by its payer"
            elif type == "TournamentCreated":
                self._cups[stream] = _Cup(self._tables)
            elif stream in self._cups:
                self._cups[stream].follow(
                    type, data, self._suspended_by_command.get(event["command"])
                )
            elif type == "MatchCreated" or stream in self._tables:
                self._tables[stream].follow(type, data)


class _Table:
    def __init__(self):
        self.players, self.winners, self.has_throws = [], None, False
        self._has_started, self._has_forfeited, self._cash = False, set(), {}
        self._begin_round()

    def _begin_round(self):
        self._threw, self._revealed, self._forfeited, self._bets = set(), set(), set(), Counter()
        self._is_won_at_once = False

    def follow(self, type, data):
        seat = data.get("seat")
        match type:
            case "MatchCreated":
                self._head_crack_wins = data["options"].get("head_crack_wins", False)
            case "PlayerSeated":
                self.players.append(data["player"])
                self._cash[data["player"]] = data["buy_in"]
            case "PlayerLeft" if not self._has_started:
                del self.players[seat]
            case "MatchStarted":
                self._has_started = True
            case "RoundStarted":
                self._begin_round()
            case "BetPlaced":
                self._bets[seat] = data["amount"]
            case "BetReturned":
                del self._bets[seat]
            case "LinkRevealed":
                self._revealed.add(seat)
            case "DiceRolled":
                self._threw.add(seat)
                self.has_throws = True
                self._is_won_at_once = self._head_crack_wins and sorted(data["dice"]) == [4, 5, 6]
            case "SeatForfeited":
                assert self._revealed, "a seat forfeits before any other has revealed"
                assert seat not in self._has_forfeited, "a seat forfeits twice"
                self._has_forfeited.add(seat)
                self._forfeited.add(seat)
            case "ContestSettled" if data["outcome"] != "push":
                winner = data[data["outcome"]]
                loser = data["banker"] + data["challenger"] - winner
                amount = data["stake"] * data.get("multiple", 1)
                self._pay(loser, winner, amount, by_dice=data["banker"] in self._threw)
            case "PotWon":
                for loser in self._bets.keys() - {seat}:
                    by_dice = loser in self._threw or self._is_won_at_once
                    self._pay(loser, seat, self._bets[loser], by_dice)
            case "CashedOut":
                assert data["amount"] == self._cash.pop(data["player"]), "cash moved with no cause"
            case "MatchFinished":
                self.winners = [self.players[seat] for seat in data["winners"]]

    def _pay(self, loser, winner, amount, by_dice):
        assert by_dice or loser in self._forfeited, "a seat loses with no throw and no forfeit"
        self._cash[self.players[loser]] -= amount
        self._cash[self.players[winner]] += amount


class _Cup:
    def __init__(self, tables):
        self._tables, self._latest_match = tables, {}
        self._net, self._suspended, self._is_drawn = Counter(), set(), False

    def follow(self, type, data, just_suspended):
        match type:
            case "PlayerEntered":
                self._net[data["player"]] -= data["fee"]
            case "EntryRefunded" | "PrizePaid":
                assert type == "EntryRefunded" or data["player"] not in self._suspended
                self._net[data["player"]] += data["amount"]
            case "TournamentDrawn":
                self._is_drawn = True
            case "EntrantSuspended" if self._is_drawn:
                assert data["player"] == just_suspended
                self._suspended.add(just_suspended)
            case "PairingOpened":
                self._latest_match[data["stage"], data["pairing"]] = data["match"]
            case "PairingDecided" if data["loser"] not in self._suspended:
                table = self._tables[self._latest_match[data["stage"], data["pairing"]]]
                assert table.has_throws, "an entrant is knocked out with no throw"
                assert table.winners == [data["winner"]], "an entrant is knocked out after a win"
            case "TournamentFinished":
                assert not any(map(self._net.get, self._suspended)), "a suspension moved cash"
            case "TournamentCancelled":
                assert not any(self._net.values()), "a cancellation moved cash"
