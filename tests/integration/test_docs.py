"""Checks of the docs that need no server: worked examples, generated pages and configuration.

`make docs` checks the links.
"""

import configparser
import doctest
import re

import pytest
from msgspec.structs import replace

from ceelo_es.domain.match import sealed
from ceelo_es.domain.match.commands import Move
from ceelo_es.domain.tournament import bracket
from docs.generator.client_types import CLIENT, MODULES, up_to_date_source
from docs.generator.pages import GENERATORS, REFERENCE, up_to_date_text
from projections.registry import PROJECTIONS
from tests.support.docs import blocks
from tests.support.given import given, ny, street
from tests.support.tools import PACKAGES, ROOT


def worked(page, number, names):
    """Runs one of a reference page's examples, which continues from these names."""
    text = re.findall(r"```pycon\n(.*?)```", (REFERENCE / page).read_text(), re.DOTALL)
    example = doctest.DocTestParser().get_doctest(text[number], names, "", "", 0)
    assert doctest.DocTestRunner().run(example, clear_globs=False).failed == 0
    return example.globs, example.examples[-1].want


def test_the_worked_throw_is_right_and_is_ours():
    names, dice = worked("proof-formats.md", 0, {})
    id, seeds, _, number, _ = names["message"].decode().split("|")
    match = replace(given(ny()).match, id=id, seeds=tuple(seeds.split(",")), throws=int(number))
    assert f"{list(match.scheme.throw(names['seed'], match))}\n" == dice


def test_the_worked_sealed_round_is_right_and_is_ours():
    names, dice = worked("sealed-matches.md", 0, {})
    private, links = names["private"], names["links"]
    key = private.public_key().public_bytes_raw().hex()
    match = given(street(bank=50, fades=[30])).match
    sittings = {
        seat.player: sealed.Sitting(key, chain, chain)
        for seat, chain in zip(match.seats, names["chains"], strict=True)
    }
    match = replace(
        match, id=names["match"], dice_scheme=2, scheme_state=sealed.Seals("", sittings)
    )
    signature = private.sign(names["reveal"]).hex()
    for seat in (1, 0):
        reveal = Move("", "reveal", link=links[seat], signature=signature)
        (fact,) = match.scheme.signature_events(match, seat, reveal)
        match = replace(match, scheme_state=match.scheme.evolve(match, fact))
    assert f"{list(match.scheme.throw(names['seed'], match))}\n" == dice


def test_the_worked_draw_is_right_and_is_ours():
    _, order = worked("proof-formats.md", 1, worked("proof-formats.md", 0, {})[0])
    id, seeds = "01a2abb7-1ae8-739d-a2c8-1872739560b6", ["h0st", "", "xyz"]
    assert f"{bracket.draw(id, bytes([7] * 32), seeds, ['ada', 'ben', 'cy'])}\n" == order


@pytest.mark.parametrize("page", GENERATORS)
def test_the_generated_reference_is_up_to_date(page):
    assert (REFERENCE / page).read_text() == up_to_date_text(page), "Run `make reference`."


@pytest.mark.parametrize("module", MODULES)
def test_the_clients_generated_types_are_up_to_date(module):
    assert (CLIENT / module).read_text() == up_to_date_source(module), "Run `make reference`."


def test_every_page_that_the_source_mentions_exists():
    sources = [file for package in PACKAGES for file in (ROOT / package).rglob("*.py")]
    mentioned = {it for file in sources for it in re.findall(r"docs/[\w/-]+\.md", file.read_text())}
    assert len(mentioned) > 5
    assert [page for page in mentioned if not (ROOT / page).exists()] == []


def test_the_server_reference_names_every_projection():
    page = (REFERENCE / "server.md").read_text()
    assert [it.name for it in PROJECTIONS if f"`{it.name}`" not in page] == []


def test_the_service_never_gives_up_and_the_proxy_speaks_http_2():
    unit = configparser.ConfigParser()
    unit.read_string(blocks("docs/guides/deploying.md", "ini"))
    assert (unit["Unit"]["StartLimitIntervalSec"], unit["Service"]["Restart"]) == ("0", "always")
    assert "listen 443 ssl http2;" in blocks("docs/guides/deploying.md", "nginx")
