"""What a webhook carries."""

import random
from itertools import pairwise

import pytest
from freezegun import freeze_time

from api.schemas import structs
from api.schemas.derived import schema_of
from api.webhooks import messages
from ceelo_es.domain.catalog import event_types
from projections import feed_events
from projections.log_sentences import SENTENCES
from tests.support import scenes, strictly
from tests.support.client import mover


@pytest.mark.long
@pytest.mark.parametrize("everything", ["sqlite"], indirect=True)
def test_the_whole_log_arrives_in_order_over_one_connection(everything, receiver, deliverer):
    api, auditor = everything.api, everything.api.auditor
    whole = receiver(api.location, "--after", -1)
    deliverer(api, whole).deliver()
    logged = api.all("/v1/audit/events", auditor)
    assert [it["position"] for it in whole.items] == list(range(len(logged)))
    for item, row in zip(whole.items, logged, strict=True):
        assert not item["event"]["data"].get("acting")
        for it in (item["event"], row):
            it["data"].pop("acting", None)
        assert item["event"] == {name: row[name] for name in item["event"]}
        assert item["says"]
    assert all(it["timestamp"] == it["data"]["event"]["time"] for it in whole.messages)
    assert len(whole.messages) == len(whole.attempts)
    assert len(whole.client_ports) < 10  # A stall of the machine can expire the connection.


def test_every_event_type_is_in_a_feed_or_has_a_sentence_of_its_own():
    in_feeds = set(messages.message_types(is_for_club=True)) - {"TurnBegan", "StoreRestored"}
    assert {it.__name__ for it in SENTENCES} == event_types().keys() - in_feeds


@pytest.mark.parametrize("is_in_small_pages", [False, True])
def test_a_club_gets_its_feed_and_only_its_members_turns(
    lite, receiver, deliverer, monkeypatch, is_in_small_pages
):
    if is_in_small_pages:
        monkeypatch.setattr(messages, "_PAGE_EVENTS", 4)
        monkeypatch.setattr(feed_events, "_MAX_MATCH_EVENTS_PER_PAGE", 1)
    club, (ada, ben) = lite.staff("club", "Chat"), lite.players(2)
    start = lite.get("/v1/me/feed", club).ok()["after"]
    own = receiver(lite.location, "--club", "chat")
    mia = lite.member(club)
    others = lite.start([ada, ben], rounds=3, turn_seconds=3600)
    scenes.bet_on_the_roller(lite, others, mia).ok()
    lite.play([mia, ada], rounds=3, private=True)
    lite.finish(others, [ada, ben])
    deliverer(lite, own).deliver()
    assert own.items == lite.feed(club, start)
    for message in own.messages:
        kind = structs.TurnMessage if message["type"] == "TurnBegan" else structs.EventMessage
        strictly.check(schema_of(kind), message)
    assert {it["player"] for it in own.turns} == {mia.id}
    assert {it["says"] for it in own.turns} == {f"It is {mia.name}'s turn."}


def test_types_select_messages_and_the_position_passes_the_rest(lite, receiver, deliverer):
    some = receiver(lite.location, "--type", "MatchFinished", "--type", "PlayerRegistered")
    ada, ben = lite.players(2)
    lite.play([ada, ben], rounds=3)
    lite.pay(ada, ben, 1).ok()
    (sender := deliverer(lite, some)).deliver()
    assert [it["type"] for it in some.messages] == ["PlayerRegistered"] * 2 + ["MatchFinished"]
    assert sender.position == lite.store.count() - 1


GAMES = {
    "ny": {"stake": 5, "bots": 1},
    "street": {"buy_in": 100, "rounds": 4, "bots": 1},
    "pot": {"stake": 5, "rounds": 3},
}


@pytest.mark.long
@pytest.mark.parametrize("is_sealed", [False, True])
@pytest.mark.parametrize("rules", GAMES)
def test_a_turn_begins_whenever_the_api_shows_one(lite, receiver, deliverer, rules, is_sealed):
    """The matches have side bets, timeouts and leavers, and the messages are read afterwards."""
    turns, shown, dice = receiver(lite.location, "--type", "TurnBegan"), [], random.Random(rules)
    options = GAMES[rules] | ({"sealed": True, "bots": 0} if is_sealed else {})
    with freeze_time(tick=True) as time:
        for _ in range(4):
            *users, watcher = lite.players(4)
            match = lite.create(users[0], rules, seats=3 + options.get("bots", 0), **options)
            for guest in users[1:]:
                lite.sit(match, "join", guest).ok()
            lite.sit(match, "start", users[0]).ok()
            while turn := (match := lite.state(match))["turn"]:
                due = match["id"], mover(match, users).id, turn["action"], turn["deadline"]
                shown += [] if shown[-1:] == [due] else [due]
                choice = dice.random()
                if choice < 0.05:
                    lite.act(match, "leave", dice.choice(users))
                elif choice < 0.12:
                    time.tick(120)
                    lite.clock.tick()
                elif choice < 0.3:
                    scenes.bet_on_the_roller(lite, match, watcher)
                else:
                    lite.step(match, users)
        deliverer(lite, turns).deliver()
    sent = [(it["match"], it["player"], it["action"], it["deadline"]) for it in turns.turns]
    assert sent == shown
    assert turns.items == []
    for before, turn in pairwise(turns.turns):
        if turn["rethrow"]:
            assert (before["player"], before["action"]) == (turn["player"], "roll")
    assert {it["rethrow"] for it in turns.turns} == {False, True}


def test_a_page_with_no_messages_is_passed_over_without_reading_the_keys(
    lite, receiver, deliverer, monkeypatch
):
    target = receiver(lite.location, "--type", "TurnBegan")
    lite.register()
    sender = deliverer(lite, target)
    monkeypatch.setattr(lite.services.keyring, "refresh", lambda: pytest.fail("keys were read"))
    sender.deliver()
    assert sender.position == lite.store.count() - 1
