from collections import Counter

from tests.support.watchers import Watchers


def test_a_thousand_watchers_hear_each_event_in_under_150_mb(serve):
    server = serve()
    users = server.players(3)
    match = server.start(users, rounds=7)
    with Watchers(server, match, 1000) as crowd:
        match = server.step(match, users)
        crowd.listen(match["version"])
        held = server.megabytes()
        match = server.finish(match, users)  # nobody reads meanwhile, and that holds nothing up
        assert Counter(map(tuple, crowd.listen())) == {tuple(range(1, match["version"] + 1)): 1000}
    assert max(held, server.megabytes()) < 150
