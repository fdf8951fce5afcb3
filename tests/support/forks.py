"""Helpers that fork a store, as a dishonest operator could, and read what each copy signs."""

from tests.support.client import mover
from tests.support.tools import ceelo, on_its_own_machine


def copy_of(api, name="fork", resume=True):
    """Restores a backup of this store as if on another machine, and returns that location."""
    folder = api.location.data.parent
    backup = folder / f"{name}.backup"
    copy = on_its_own_machine(folder / name)
    assert ceelo("backup", backup, at=api.location).status == 0
    assert ceelo("restore", backup, *["--resume"] * resume, at=copy).status == 0
    return copy


def play_out(api, match, users, amount):
    """Finishes the match, with `amount` on every bank and fade, or the maximum if that is less."""
    match = api.state(match)
    while turn := match["turn"]:
        bet = {} if turn["action"] == "roll" else {"amount": min(turn["max"], amount)}
        match = api.act(match, turn["action"], mover(match, users), **bet).ok()["match"]
    return match


def saved(api, path, file, who=None):
    reply = api.get(path, who)
    assert reply.status == 200, reply.body
    file.write_bytes(reply.body)
    return file


def key_of(api):
    return api.get("/v1/log/key").text.strip()


def size_of(api):
    return int(api.get("/v1/log/checkpoint").text.split("\n")[1])
