"""Faults of Ceelo's own, and of its operator, that the checks must not pass."""

import subprocess

import pytest

from ceelo_es.store.location import Location
from tests.support.fault_injection import planted
from tests.support.tools import ceelo, flags_of

# Each is in the server and in the checker alike, as a fault in the code would be.
MINTS_A_COIN = """
import msgspec.structs as structs
replace = structs.replace
def generous(it, **changes):
    if changes.keys() == {"stack", "bet", "score"}:
        changes["stack"] += 1
    return replace(it, **changes)
structs.replace = generous"""
OVERPAYS_A_WALLET = """
from ceelo_es.domain.ledger.movements import Movement
from msgspec.structs import replace
sides = Movement.wallet_sides
Movement.wallet_sides = lambda it: sides(replace(it, amount=it.amount + (it.kind == "cash_out")))"""
OVERPAYS_A_SIDE_BET = """
from ceelo_es.domain.games import odds
winnings = odds.winnings
odds.winnings = lambda *bet: winnings(*bet) + 1"""


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (MINTS_A_COIN, "but the buy-in and the settlements leave"),
        (OVERPAYS_A_WALLET, "creates 1 Ceelo Cash"),
        (OVERPAYS_A_SIDE_BET, "does not match the bet's odds"),
    ],
    ids=["at a table", "in a wallet", "in a side bet"],
)
def test_minted_cash_fails_even_a_checker_that_has_the_same_fault(serve, tmp_path, fault, said):
    server = serve(command=planted(fault))
    *users, bettor = server.players(3)
    bets = f"/v1/players/{bettor.id}/side-bets"
    while not any(bet["status"] == "won" for bet in server.all(bets, bettor)):
        match = server.start(users, stake=10, rounds=7)
        while turn := match["turn"]:
            server.act(match, "side-bets", bettor, seat=turn["seat"], on="point", amount=50)
            match = server.step(match, users)
    (tmp_path / "log").write_bytes(server.get("/v1/audit/log", server.auditor).body)
    verify = ["verify", tmp_path / "log", "--key", server.get("/v1/log/key").text]
    for check in (verify, ["audit", *flags_of(server.location)]):
        ran = subprocess.run([*planted(fault), *check], capture_output=True, text=True)
        assert (ran.returncode, said in ran.stdout) == (1, True), ran


def test_an_audit_fails_while_a_projection_is_stuck_in_its_own_database(serve, cluster, tmp_path):
    server = serve(Location(tmp_path / "data", cluster.new_database()))
    ada, ben = server.players(2)
    cluster.run(server.location.url, "ALTER TABLE ledger ADD CHECK (kind <> 'transfer')")
    server.pay(ada, ben, 1).ok()
    ran = ceelo("audit", at=server.location)
    assert (ran.status, "'ledger' is broken" in ran.out) == (1, True), ran
