"""A store with the `everything` scene, which is played once and then copied for each test."""

import shutil
from contextlib import closing
from copy import deepcopy
from functools import cache
from typing import NamedTuple

import pytest

from ceelo_es.store.location import Location
from tests.support import scenes
from tests.support.client import LocalApi, User
from tests.support.seeding import seed_randomness


class Everything(NamedTuple):
    api: LocalApi
    users: list[User]
    finished: dict
    playing: dict


@pytest.fixture(scope="session")
def _original_of_everything(request, tmp_path_factory):
    @cache
    def play(engine):
        url = request.getfixturevalue("cluster").new_database() if engine == "postgres" else None
        location = Location(tmp_path_factory.mktemp("everything") / "data", url)
        with pytest.MonkeyPatch.context() as patches:
            # The scene has its own seed, so it is the same whichever test asks for it first.
            seed_randomness("everything", patches.setattr)
            with closing(LocalApi(location)) as api:
                scene = scenes.everything(api)
                api.services.projections.keep_up()
        return location, api.operator, scene

    return play


@pytest.fixture(params=["sqlite", "postgres"])
def everything(request, _original_of_everything, open_api, tmp_path):
    """An app on its own copy of that store. A test that uses it runs on both engines."""
    original, operator, scene = _original_of_everything(request.param)
    url = original.url and request.getfixturevalue("cluster").scratch_database(copy_of=original.url)
    api = open_api(Location(shutil.copytree(original.data, tmp_path / "data"), url))
    api.operator = operator
    return Everything(api, *deepcopy(scene))
