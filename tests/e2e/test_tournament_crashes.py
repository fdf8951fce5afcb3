"""The largest tournament, on two PostgreSQL servers that are killed again and again."""

import itertools
import random
from collections import Counter
from contextlib import suppress
from shutil import copytree

from ceelo_es.client import Client, Refused, Unreachable
from ceelo_es.store.location import Location
from tests.support.tools import ceelo, eventually

COMMANDS_BETWEEN_KILLS = 45


def test_64_players_have_each_pairing_decided_once_and_each_prize_paid_once(
    cluster, serve, tmp_path
):
    chance, location = random.Random(64), Location(tmp_path / "one", cluster.new_database())
    servers = [serve(location)]
    servers.append(serve(Location(copytree(location.data, tmp_path / "two"), location.url)))
    users = servers[0].players(64)
    clients = {it.id: [Client(s.url, it.token, patience=0.2) for s in servers] for it in users}
    host, *others = (pair[number % 2] for number, pair in enumerate(clients.values()))
    options = {"entry_fee": 101, "runner_up_percent": 30, "turn_seconds": 600}
    cup = host.host("The big one", places=64, **options)
    for other in others:
        other.enter(cup)
    host.draw(cup)

    commands, kills, down = itertools.count(1), Counter(), 0
    while True:
        up = 1 - down
        if (cup := clients[host.id][up].tournament(cup)).ended:
            break
        waiting = [it.matches[-1] for it in cup.stages[-1] if it.matches and not it.winner]
        for id in chance.sample(waiting, min(len(waiting), 8)):
            match, via = clients[host.id][up].match(id), chance.choice([up, up, down])
            if match.ended:
                continue
            with suppress(Refused, Unreachable):
                if match.awaited:
                    clients[match.awaited[0]][via].join(match)
                else:
                    clients[match.mover.player][via].move(match)
            if next(commands) % COMMANDS_BETWEEN_KILLS == 0:
                eventually(servers[down].healthy, 60)
                down = up
                servers[down].kill()
                servers[down].launch()
                kills[down] += 1
                break
    eventually(servers[down].healthy, 60)
    for client in itertools.chain(*clients.values()):
        client.close()

    assert min(kills[0], kills[1]) >= 4, kills
    server = servers[down]
    events = server.all(f"/v1/tournaments/{cup.id}/events")
    decided = [it["data"] for it in events if it["type"] == "PairingDecided"]
    assert len({(it["stage"], it["pairing"]) for it in decided}) == len(decided) == 63
    assert {it["loser"] for it in decided} == clients.keys() - {cup.champion}
    assert {it["reason"] for it in decided} == {"score"}
    opened = [it["data"]["match"] for it in events if it["type"] == "PairingOpened"]
    assert sorted(opened) == sorted(it["id"] for it in server.all("/v1/matches"))
    prizes = server.all("/v1/audit/ledger?kind=prize", server.auditor)
    assert [it["amount"] for it in prizes] == [it.amount for it in cup.prizes] == [4525, 1939]
    assert (cup.pool, sum(map(server.balance, users))) == (0, 640_000)
    assert server.get("/v1/audit/reconciliation", server.auditor).ok()["ok"]
    audit = ceelo("audit", at=location)
    said = "follow the rules in 1 tournament (0 unfinished)"
    assert (audit.status, said in audit.out) == (0, True)
    print(f"{kills}, {len(opened)} matches")
