"""Signs moves as docs/reference/sealed-matches.md describes. It shares no code with the client.

A player's secret is their id, or whatever a test gives in its place.
"""

from collections import defaultdict
from functools import cache
from hashlib import sha256

import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from api.schemas import serializers
from ceelo_es.domain.match import commands as c


@cache
def _private(secret):
    return Ed25519PrivateKey.from_private_bytes(sha256(secret.encode()).digest())


def key_of(secret):
    return _private(secret).public_key().public_bytes_raw().hex()


def signature(secret, match, round, action, terms):
    return _private(secret).sign(f"ceelo/1|{match}|{round}|{action}|{terms}".encode()).hex()


def link(state, secret, seed, round):
    hashed = sha256(f"{secret}|{state['id']}|{seed}".encode()).digest()
    for _ in range(state["options"]["rounds"] - round):
        hashed = sha256(hashed).digest()
    return hashed.hex()


def sitting(state, player, seed, secret=None):
    """Returns the request body of `join` or `start`."""
    if not state["options"].get("sealed"):
        return {"seed": seed}
    secret = secret or player
    chain = link(state, secret, seed, 0)
    terms = f"{player}|{seed}|{state['options']['buy_in']}|{chain}|{state['digest']}"
    signed = signature(secret, state["id"], 0, "sit", terms)
    return {"seed": seed, "seal": {"key": key_of(secret), "chain": chain, "signature": signed}}


def moving(state, amount=0, secret=None):
    """Returns the request body of the move that is due."""
    action, seats, round = state["turn"]["action"], state["seats"], state["round"]
    if action in ("roll", "ready"):
        return {}
    if not state["options"].get("sealed"):
        return {"amount": amount}
    seat = seats[state["turn"]["seat"]]
    secret, body, terms = secret or seat["player"], {"amount": amount}, amount
    if action == "reveal":
        body = {"link": link(state, secret, seat["seed"], round)}
        chains, bets = (",".join(str(it[part]) for it in seats) for part in ("chain", "bet"))
        terms = f"{state['first']}|{state['bank']}|{chains}|{bets}"
    return {**body, "signature": signature(secret, state["id"], round, action, terms)}


# The functions below build domain commands, for tests that do not use HTTP.


def state_of(match):
    return msgspec.to_builtins(serializers.state(match, defaultdict(str)))


def seal(match, player, seed):
    body = sitting(state_of(match), player, seed)
    return c.Seal(**body["seal"]) if "seal" in body else None


def join(match, player, seed="seed"):
    return c.Join(player, seed, seal(match, player, seed))


def start(match, seed="host"):
    return c.Start(host := match.seats[0].player, seed, seal(match, host, seed))


def move(match, amount=0):
    turn = match.turn
    return c.Move(match.seats[turn.seat].player, turn.action, **moving(state_of(match), amount))
