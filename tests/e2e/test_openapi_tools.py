"""Third-party fuzzers and client generators work with /openapi.json."""

import importlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import scenes
from tests.support.tools import ROOT, need
from tests.support.witness import Witness

TOOLS = Path(sys.executable).parent
NODE_TOOLS = ROOT / ".ci/pages/node_modules/.bin"
CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_schema_conformance"
)


def run(*command, cwd):
    env = {**os.environ, "PATH": f"{TOOLS}{os.pathsep}{os.environ['PATH']}", "NO_PROXY": "*"}
    ran = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout + ran.stderr


@pytest.mark.parametrize("role", ["nobody", "player", "auditor", "operator"])
def test_schemathesis_finds_no_500_and_no_reply_off_its_schema(serve, tmp_path, role):
    # With no quorum to wait for, `witnessed=true` never gives a 503, which would count as a bug.
    (tmp_path / "policy").write_text(f"witness w {Witness('w').key}\nquorum none\n")
    server = serve(None, "--policy", tmp_path / "policy")
    (ada, ben, *_), finished, playing = scenes.everything(server)
    who = ada if role == "player" else getattr(server, role, None)
    dispute = server.all("/v1/disputes", server.operator)[0]
    # Real ids let schemathesis get past the 404s.
    ids = {
        "matches/.id.(?!/stream)": playing["id"],
        "matches/.id./stream": finished["id"],  # Any other stream would never end.
        "players/.id.": ben.id,
        "disputes/.id.": dispute["id"],
        "transfers/.id.": server.pay(ada, ben, 1).ok()["id"],
    }
    (tmp_path / "schemathesis.toml").write_text(
        "".join(
            f'[[operations]]\ninclude-path-regex = "^/v1/{path}"\n'
            f'parameters = {{ "path.id" = "{id}" }}\n'
            for path, id in ids.items()
        )
    )
    report = run(
        *("schemathesis", "run", f"{server.url}/openapi.json", "--checks", CHECKS, "--seed", "1"),
        *("--max-examples", os.environ.get("FUZZ_EXAMPLES", "10"), "--phases", "coverage,fuzzing"),
        *("--suppress-health-check", "all"),
        *(("--header", f"Authorization: Bearer {who.token}") if who else ()),
        cwd=tmp_path,
    )
    print(report)
    assert '"status": 500' not in server.log.read_text()


def test_a_generated_client_plays_a_match_and_reads_its_events_stream_and_exports(
    serve, tmp_path, monkeypatch
):
    server = serve()
    (tmp_path / "openapi.json").write_bytes(server.get("/openapi.json").body)
    generate = "openapi-python-client generate --path openapi.json --meta none --output-path made"
    assert "Warning" not in run(*generate.split(), cwd=tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    made, models = importlib.import_module("made"), importlib.import_module("made.models")

    def call(operation, *id, **arguments):
        return importlib.import_module(f"made.api.{operation}").sync(*id, **arguments)

    anyone = made.Client(server.url)
    me = call("players.register", client=anyone, body=models.Registration(name="Ada"))
    client = made.AuthenticatedClient(server.url, token=me.token)
    options = models.NewMatch.from_dict({"rules": "ny", "bots": 1, "stake": 10})
    match = call("play.create_match", client=client, body=options).match
    match = call("play.start", match.id, client=client, body=models.Seed(seed="mine")).match
    while match.turn:
        match = call("play.roll", match.id, client=client).match
    assert match.status == "finished"
    assert call("matches.get_replay", match.id, client=anyone).verified is True

    events = call("matches.list_match_events", match.id, client=anyone).items
    throws = [it.data for it in events if isinstance(it, models.DiceRolledEvent)]
    assert throws[-1].dice == match.last_roll.dice
    assert [type(it).__name__ for it in events] == [f"{it.type_}Event" for it in events]
    later = {"items": [events[0].to_dict() | {"type": "DiceBlessed"}], "next": None}
    assert isinstance(models.EventPage.from_dict(later).items[0], models.OtherEvent)

    cup = models.NewTournament.from_dict({"title": "Cup", "entry_fee": 10})
    cup = call("tournaments.create_tournament", client=client, body=cup)
    first = call("tournaments.list_tournament_events", cup.id, client=anyone).items[0]
    assert first.data.title == "Cup"

    stream = call("matches.stream_match", match.id, client=anyone)
    assert stream.count("\ndata: ") == match.version
    staff = made.AuthenticatedClient(server.url, token=server.auditor.token)
    for export, words in {
        "settlements_csv": "banker_dice",
        "ledger_csv": "from_balance",
        "ledger_journal": "commodity",
        "log": "checkpoint",
    }.items():
        assert words in call(f"audit.export_{export}", client=staff)
    assert call("audit.list_events", client=staff).items[0].data.name_digest


# A client that reads each event union. tsc also fails if an expected error does not occur.
TYPESCRIPT_CLIENT = """
import type { components } from "./api";
type Schemas = components["schemas"];

export function dice(event: Schemas["Event" | "Frame" | "FeedEvent" | "LoggedEvent"]): number[] {
  if (event.type === "DiceRolled") {
    // @ts-expect-error: the data of other event types is ruled out.
    const wrong: Schemas["RoundStarted"] = event.data;
    const narrowed: Schemas["DiceRolled"] = event.data;
    return event.data.dice;
  }
  // @ts-expect-error: only DiceRolled is known to have dice.
  return event.data.dice;
}

export function title(event: Schemas["TournamentEvent" | "LoggedEvent"]): string {
  if (event.type === "TournamentCreated") {
    const narrowed: Schemas["TournamentCreated"] = event.data;
    return event.data.title;
  }
  // @ts-expect-error: only TournamentCreated is known to have a title.
  return event.data.title;
}

export function isMisspelt(event: Schemas["Event"]): boolean {
  // @ts-expect-error: there is no such event type.
  return event.type === "DiceRoled";
}
"""


def test_typescript_narrows_an_events_data_by_its_type(lite, tmp_path):
    generate, tsc = need(NODE_TOOLS / "openapi-typescript"), need(NODE_TOOLS / "tsc")
    (tmp_path / "openapi.json").write_bytes(lite.get("/openapi.json").body)
    (tmp_path / "client.ts").write_text(TYPESCRIPT_CLIENT)
    run(generate, "openapi.json", "--output", "api.d.ts", cwd=tmp_path)
    assert run(tsc, "--strict", "--noEmit", "client.ts", cwd=tmp_path) == ""
