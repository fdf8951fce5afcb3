"""Every verdict says when the server could have chosen a match's dice."""

import pytest

from tests.support.tools import ceelo

SAID = "the server could have chosen the dice"


def auto_started_with_bots(api, ada, _):
    return api.create(ada, bots=1, auto_start=True, seed="early")


def started_with(seed):
    def begin(api, ada, _):
        return api.act(api.create(ada, bots=1, seed="early"), "start", ada, seed=seed).ok()["match"]

    return begin


def joined_with(seed):
    def begin(api, ada, ben):
        match = api.create(ada, auto_start=True, seed="early")
        return api.act(match, "join", ben, seed=seed).ok()["match"]

    return begin


def sealed_with_no_seeds(api, ada, ben):
    match = api.create(ada, sealed=True)
    api.sit(match, "join", ben, "").ok()
    return api.sit(match, "start", ada, "").ok()["match"]


@pytest.mark.parametrize(
    ("begin", "could_choose"),
    [
        (auto_started_with_bots, True),
        (started_with(""), True),
        (started_with("early"), True),
        (joined_with(""), True),
        (started_with("late"), False),
        (joined_with("late"), False),
        (sealed_with_no_seeds, False),
    ],
)
def test_it_is_said_unless_a_seed_came_after_the_commitment(lite, tmp_path, begin, could_choose):
    users = lite.players(2)
    id = lite.finish(begin(lite, *users), users)["id"]
    (tmp_path / "bundle").write_bytes(lite.get(f"/v1/matches/{id}/bundle").body)
    verified = ceelo("verify", tmp_path / "bundle", "--key", lite.get("/v1/log/key").text)
    dispute = lite.post("/v1/disputes", users[0], {"match": id, "round": 1, "reason": "Why?"}).ok()
    verdicts = [
        verified.out,
        " ".join(lite.get(f"/v1/matches/{id}/replay").ok()["caveats"]),
        lite.get(f"/v1/disputes/{dispute['id']}", users[0]).ok()["evidence"]["text"],
        ceelo("replay", id, at=lite.location).out,
        ceelo("audit", at=lite.location).out,
    ]
    assert verified.status == 0
    assert [SAID in verdict for verdict in verdicts] == [could_choose] * len(verdicts)
