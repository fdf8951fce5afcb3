"""`ceelo play`."""

from pathlib import Path

import click

from ceelo_es.cli.options import FILE, option
from ceelo_es.domain.games.registry import NEWEST
from ceelo_es.errors import Unusable

_DEFAULT_OPTIONS = {
    "ny": {"stake": 10},
    "street": {"buy_in": 500, "rounds": 10},
    "pot": {"stake": 10},
}


@click.command()
@click.argument("url")
@option("--name", help="Your name, the first time on this server. Default: you are asked.")
@option("--join-code", help="To register, if the server has one. Default: you are asked.")
@option("--quick", is_flag=True, help="Play whoever asks for the same game, and not a bot.")
@option("--sealed", is_flag=True, help="Open a sealed table, and wait for people to join it.")
@option("--match", type=click.UUID, help="Go back to this match, or join it.")
@option("--rules", type=click.Choice(list(NEWEST)), default="ny", help="The game.")
@option("--stake", type=int, help="Of each round, in ny and pot. Default: 10.")
@option("--buy-in", type=int, help="What you bring to the table, in street. Default: 500.")
@option("--rounds", type=int, help="Default: 3 in ny, 10 in street, 5 in pot.")
@option("--seats", type=int, default=2, help="Yours included.")
@option("--token", help="Sign in with this token or sign-in link, and keep it.")
@option("--sign-in", type=FILE, help="The file that keeps your token. Default: in your settings.")
def play(
    url: str,
    name: str | None,
    join_code: str | None,
    quick: bool,
    sealed: bool,
    match: object,
    rules: str,
    token: str | None,
    sign_in: Path | None,
    **chosen: int | None,
) -> None:
    """Play a match in the terminal, on the server at URL."""
    from ceelo_es.client.terminal.sign_ins import SignIns
    from ceelo_es.client.terminal.table import TerminalTable

    if quick and match:
        raise Unusable("Give --quick or --match, not both.")
    if quick and sealed:
        raise Unusable("Give --quick or --sealed, not both: a quick match is never sealed.")
    options = _DEFAULT_OPTIONS.get(rules, {}) | {
        field: value for field, value in chosen.items() if value is not None
    }
    file = (sign_in or Path(click.get_app_dir("ceelo")) / "sign-ins.json").expanduser()
    url = url.rstrip("/")
    with SignIns(file).sign_in(url, name, token, join_code) as client:
        table = TerminalTable(client, url)
        if match:
            table.join_or_resume(str(match), must_be_sealed=sealed)
        elif sealed:
            table.host_sealed(rules, options)
        elif quick:
            table.find_opponents(rules, options)
        else:
            table.play_bots(rules, options)
