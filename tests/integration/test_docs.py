"""Checks of the docs that need no server: worked examples, links and sample configuration."""

import configparser
import doctest
import re

import pytest
from msgspec.structs import replace

from ceelo_es.domain.catalog import event_types
from ceelo_es.domain.match import sealed
from ceelo_es.domain.match.commands import Move
from ceelo_es.domain.tournament import bracket
from tests.support.docs import blocks
from tests.support.given import given, ny, street
from tests.support.tools import ROOT


def worked(number, names):
    """Runs that example of the proofs, which goes on from these names."""
    text = re.findall(r"```pycon\n(.*?)```", (ROOT / "docs/proofs.md").read_text(), re.DOTALL)
    example = doctest.DocTestParser().get_doctest(text[number], names, "", "", 0)
    assert doctest.DocTestRunner().run(example, clear_globs=False).failed == 0
    return example.globs, example.examples[-1].want


def test_the_worked_throw_is_right_and_is_ours():
    names, dice = worked(0, {})
    id, seeds, _, number, _ = names["message"].decode().split("|")
    match = replace(given(ny()).match, id=id, seeds=tuple(seeds.split(",")), throws=int(number))
    assert f"{list(match.scheme.throw(names['seed'], match))}\n" == dice


def test_the_worked_sealed_round_is_right_and_is_ours():
    names, dice = worked(1, worked(0, {})[0])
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
    _, order = worked(2, worked(0, {})[0])
    id, seeds = "01a2abb7-1ae8-739d-a2c8-1872739560b6", ["h0st", "", "xyz"]
    assert f"{bracket.draw(id, bytes([7] * 32), seeds, ['ada', 'ben', 'cy'])}\n" == order


def test_every_event_type_is_described():
    manual = (ROOT / "docs/events.md").read_text()
    assert [name for name in event_types() if f"`{name}`" not in manual] == []


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda page: page.name
)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]


def test_the_service_never_gives_up_and_the_proxy_speaks_http_2():
    unit = configparser.ConfigParser()
    unit.read_string(blocks("docs/operating.md", "ini"))
    assert (unit["Unit"]["StartLimitIntervalSec"], unit["Service"]["Restart"]) == ("0", "always")
    assert "listen 443 ssl http2;" in blocks("docs/operating.md", "nginx")
