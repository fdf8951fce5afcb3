"""Ceelo NY the tutorial way: the default Aggregate and Application, Flask and marshmallow.

It keeps wallets and tokens, and records the same events for a match. It has no cache,
idempotency, projection or proof.
"""

import os
import secrets
from uuid import UUID

from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, event
from flask import Flask, abort, request
from marshmallow import Schema, fields, validate

from ceelo_es.domain.games import contest, rolls

NO_HOUSE_RULES = contest.Terms()


class Player(Aggregate):
    def __init__(self, name, secret, balance):
        self.name, self.secret, self.balance = name, secret, balance

    @event("CashMoved")
    def move_cash(self, amount):
        self.balance += amount


class Match(Aggregate):
    def __init__(self, stake, rounds, size):
        self.stake, self.rounds, self.size = stake, rounds, size
        self.status, self.round, self.seats, self.winners = "open", 0, [], []
        self.banker = self.point = self.last_roll = None
        self.contests, self.pushed = [], False

    @property
    def turn(self):
        if self.status == "playing":
            return {
                "seat": self.banker if self.point is None else self.contests[0],
                "action": "roll",
            }
        return None

    def join(self, player):
        if self.status != "open" or len(self.seats) == self.size:
            abort(409)
        buy_in = self.stake * self.rounds * (self.size - 1)
        player.move_cash(-buy_in)
        self._seated(str(player.id), player.name, buy_in)

    def start(self):
        if self.status != "open" or len(self.seats) < 2:
            abort(409)
        self._started()
        self._open_round(secrets.randbelow(len(self.seats)))

    def roll(self, player):
        if not self.turn or self.seats[self.turn["seat"]]["player"] != str(player.id):
            abort(409)
        seat, dice, point = self.turn["seat"], secrets.choice(rolls.THROWS), self.point
        self._rolled(seat, list(dice), rolls.RESULT_OF[dice])
        if point is None:
            outcome = contest.after_banker(rolls.RANK_OF[dice], NO_HOUSE_RULES, False)
        else:
            outcome = contest.after_challenger(rolls.RANK_OF[dice], point, NO_HOUSE_RULES, False)
        if outcome in (None, contest.TO_BEAT):
            return
        for challenger in list(self.contests) if point is None else [seat]:
            self._settled(challenger, outcome)
        if not self.contests:
            self._close_round()

    def _open_round(self, banker):
        self._round_started(banker)
        for step in range(1, len(self.seats)):
            self._bet_placed((banker + step) % len(self.seats), self.stake)

    def _close_round(self):
        self._round_ended()
        if self.round < self.rounds:
            if not self.pushed:
                self._bank_passed((self.banker + 1) % len(self.seats))
            self._open_round(self.banker)
            return
        for seat in self.seats:
            self._cashed_out(seat["seat"], seat["stack"])
        best = max(seat["score"] for seat in self.seats)
        self._finished([seat["seat"] for seat in self.seats if seat["score"] == best])

    @event("PlayerSeated")
    def _seated(self, player, name, buy_in):
        seat = {"seat": len(self.seats), "player": player, "name": name}
        self.seats.append({**seat, "stack": buy_in, "score": 0})

    @event("MatchStarted")
    def _started(self):
        self.status = "playing"

    @event("RoundStarted")
    def _round_started(self, banker):
        self.round, self.banker, self.pushed = self.round + 1, banker, False

    @event("BetPlaced")
    def _bet_placed(self, seat, amount):
        self.contests.append(seat)

    @event("DiceRolled")
    def _rolled(self, seat, dice, result):
        self.last_roll = {"seat": seat, "dice": dice, "result": result}
        if seat == self.banker and result == rolls.POINT:
            self.point = rolls.odd_die(dice)

    @event("ContestSettled")
    def _settled(self, challenger, outcome):
        self.contests.remove(challenger)
        self.pushed |= outcome == rolls.PUSH
        if outcome != rolls.PUSH:
            sides = (self.seats[self.banker], self.seats[challenger])
            winner, loser = sides if outcome == rolls.BANKER else sides[::-1]
            winner["score"] += 1
            winner["stack"] += self.stake
            loser["stack"] -= self.stake

    @event("RoundEnded")
    def _round_ended(self):
        self.point = None

    @event("BankPassed")
    def _bank_passed(self, to):
        self.banker = to

    @event("CashedOut")
    def _cashed_out(self, seat, amount):
        self.seats[seat]["cashed_out"] = amount

    @event("MatchFinished")
    def _finished(self, winners):
        self.status, self.winners = "finished", winners


class Registration(Schema):
    name = fields.String(required=True, validate=validate.Length(1, 32))


class NewMatch(Schema):
    rules = fields.String(required=True, validate=validate.OneOf(["ny"]))
    stake = fields.Integer(load_default=0, validate=validate.Range(0))
    rounds = fields.Integer(load_default=3, validate=validate.OneOf([3, 5, 7]))
    seats = fields.Integer(load_default=2, validate=validate.Range(2, 8))


class Move(Schema):
    seed = fields.String()


class State(Schema):
    id = fields.UUID()
    status = fields.String()
    version = fields.Integer()
    round = fields.Integer()
    banker = fields.Integer()
    point = fields.Integer()
    last_roll = fields.Raw()
    turn = fields.Raw()
    seats = fields.Raw()
    winners = fields.Raw()


def open_application(path):
    return Application(env={"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": path})


def create_app():
    app, game = Flask(__name__), open_application(os.environ["BASELINE_STORE"])
    registration, new_match, move, state = Registration(), NewMatch(), Move(), State()

    def caller():
        id, _, secret = request.authorization.token.partition(".")
        player = game.repository.get(UUID(id))
        return player if secrets.compare_digest(player.secret, secret) else abort(401)

    def saved(match, *players):
        events = [
            {"version": it.originator_version, "type": type(it).__name__}
            for it in match.pending_events
        ]
        game.save(match, *players)
        return {"match": state.dump(match), "events": events}

    @app.get("/healthz")
    def health():
        return {}

    @app.post("/v1/players")
    def register():
        name = registration.load(request.get_json(force=True))["name"]
        game.save(player := Player(name, secrets.token_hex(), 10_000))
        return {"id": player.id, "name": name, "token": f"{player.id}.{player.secret}"}, 201

    @app.post("/v1/matches")
    def create():
        host, asked = caller(), new_match.load(request.get_json(force=True))
        match = Match(asked["stake"], asked["rounds"], asked["seats"])
        match.join(host)
        return saved(match, host), 201

    @app.post("/v1/matches/<uuid:id>/<any(join, start, roll):action>")
    def act(id, action):
        player, match = caller(), game.repository.get(id)
        move.load(request.get_json(force=True))
        if action == "start":
            match.start()
            return saved(match)
        getattr(match, action)(player)
        if match.status != "finished":
            return saved(match, player)
        wallets = [game.repository.get(UUID(seat["player"])) for seat in match.seats]
        for wallet, seat in zip(wallets, match.seats, strict=True):
            wallet.move_cash(seat["stack"])
        return saved(match, *wallets)

    return app
