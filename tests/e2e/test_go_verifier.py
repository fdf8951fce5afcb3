import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.support.tools import missing, need

GOPATH = Path("/usr/share/gocode")


@pytest.fixture(scope="module")
def go_verifier(tmp_path_factory):
    go, folder = need("go"), tmp_path_factory.mktemp("go")
    if not (GOPATH / "src/golang.org/x/mod/sumdb").is_dir():
        missing("golang.org/x/mod")
    settings = {"GO111MODULE": "off", "GOPATH": str(GOPATH), "GOCACHE": str(folder / "cache")}
    build = [go, "build", "-o", folder / "verifier", Path(__file__).with_name("verifier.go")]
    subprocess.run(build, env=os.environ | settings, check=True)
    return lambda given: subprocess.run(
        [folder / "verifier"], input=json.dumps(given), capture_output=True, encoding="utf-8"
    )


def test_go_accepts_our_checkpoints_and_both_kinds_of_proof(api, go_verifier):
    users, notes = api.players(3), []
    match = api.start(users, rounds=7, stake=1)
    while match["turn"]:
        match = api.step(match, users)
        notes.append(api.get("/v1/log/checkpoint").text)
    given = api.get(f"/v1/matches/{match['id']}/bundle").ok()
    given["key"] = api.get("/v1/log/key").text.strip()
    sizes = [note.split("\n")[1] for note in notes]
    given["earlier"] = [
        {"checkpoint": note, **api.get(f"/v1/log/consistency?from={size}&to={sizes[-1]}").ok()}
        for note, size in zip(notes, sizes, strict=True)
    ]
    assert go_verifier(given).stdout == str(match["version"] + len(notes))

    given["earlier"][0]["proof"].reverse()
    assert "consistency" in go_verifier(given).stderr
    given["entries"][0]["index"] += 1
    assert "inclusion" in go_verifier(given).stderr
    given["checkpoint"] = given["checkpoint"].replace(f"\n{sizes[-1]}\n", "\n1\n")
    assert "signature" in go_verifier(given).stderr


def test_a_consistency_proof_is_empty_at_its_edges_and_refused_beyond(lite):
    lite.players(2)
    for query in ("from=0&to=4", "from=4&to=4"):
        assert lite.get(f"/v1/log/consistency?{query}").ok() == {"proof": []}
    for query in ("from=1&to=5", "from=3&to=2", "to=2"):
        assert lite.get(f"/v1/log/consistency?{query}").status == 422
