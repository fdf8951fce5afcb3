import io

import pytest

from ceelo_es.client.terminal.prompts import ask_for_amount


@pytest.mark.parametrize(
    ("typed", "amount", "refusals"),
    [
        ("1,000", 1_000, 0),
        (" 1000 ", 1_000, 0),
        ("", 2_500, 0),
        ("1,00\n1,5\nlots\n25,001\n0\n25,000", 25_000, 5),
    ],
)
def test_an_amount_may_be_typed_as_it_is_shown(monkeypatch, capsys, typed, amount, refusals):
    monkeypatch.setattr("sys.stdin", io.StringIO(typed + "\n"))
    assert ask_for_amount("Fade", 1, 25_000, 2_500) == amount
    shown = capsys.readouterr().out
    assert "Fade [2,500]" in shown
    assert shown.count("Type a whole number from 1 to 25,000.") == refusals
