"""Plays tournaments through the API."""

from tests.support.client import mover


def act(api, cup, action, who, **body):
    return api.post(f"/v1/tournaments/{cup['id']}/{action}", who, body)


def state(api, cup):
    return api.get(f"/v1/tournaments/{cup['id']}").ok()


def opened(api, users, title="Friday cup", **options):
    """Returns a new tournament that the first user hosts and the others have entered."""
    cup = api.post("/v1/tournaments", users[0], {"title": title, **options}).ok()
    for user in users[1:]:
        cup = act(api, cup, "join", user, seed=f"of-{user.id[:4]}").ok()
    return cup


def started(api, users, **options):
    return advanced(api, act(api, opened(api, users, **options), "start", users[0], seed="h").ok())


def advanced(api, cup):
    """Returns the tournament after the organiser has taken the step that is due."""
    for _ in range(1000):
        api.organise()
        if (now := state(api, cup))["version"] > cup["version"]:
            return now
    raise AssertionError("the tournament does not go on")


def tables(cup):
    """Returns the current match of each undecided pairing."""
    return [{"id": it["matches"][-1]} for it in cup["stages"][-1] if not it["winner"]]


def paired_at(api, match, users):
    """Returns the match's two users, in the order of the draw."""
    by_id = {user.id: user for user in users}
    return [by_id[id] for id in api.state(match)["options"]["guests"]]


def seated(api, match, users):
    for user in paired_at(api, match, users):
        match = api.act(match, "join", user, seed="s").ok()["match"]
    return match


def rolled_out(api, match, users):
    while match["turn"]:
        match = api.act(match, "roll", mover(match, users), until="result").ok()["match"]
    return match


def play_out(api, cup, users):
    while not cup["ended"]:
        rolled_out(api, seated(api, tables(cup)[0], users), users)
        cup = advanced(api, cup)
    return cup
