"""`ceelo play`."""

from collections.abc import Sequence
from pathlib import Path

import click

from ceelo_es.cli.options import FILE, option
from ceelo_es.cli.signals import stop_signals_as_ctrl_c
from ceelo_es.errors import Unusable


def _parse_settings(_: click.Context, __: click.Parameter, given: Sequence[str]) -> dict[str, str]:
    for setting in given:
        if "=" not in setting:
            raise click.BadParameter(f"Write NAME=VALUE, as in max_throws=3, not {setting!r}.")
    return dict(setting.split("=", 1) for setting in given)


@click.command()
@click.argument("url")
@option(
    "--name",
    metavar="NAME",
    help="Register with this name, if you have no token for this server yet. By default you are "
    "asked for a name.",
)
@option(
    "--join-code",
    metavar="CODE",
    help="Register with this join code. By default you are asked for it if the server requires "
    "one.",
)
@option(
    "--quick",
    is_flag=True,
    help="Play against other people who ask for the same game and options, instead of bots.",
)
@option(
    "--sealed",
    is_flag=True,
    help="Create a sealed match, in which the server cannot know the dice in advance, and start "
    "it when people have taken all its seats. With --match, refuse a match that is not sealed.",
)
@option(
    "--match",
    type=click.UUID,
    metavar="ID",
    help="Return to this match, or join it if it is public or has a seat reserved for you. Its "
    "terms are shown first. If the input is a terminal, you are asked before you pay.",
)
@option(
    "--rules",
    metavar="GAME",
    help="Play this game, such as ny, street or pot. The server's rules page lists its games. The "
    "default is the game of --preset, or ny.",
)
@option("--preset", metavar="NAME", help="Play with this set of house rules, such as chinchiro.")
@option(
    "--option",
    "settings",
    multiple=True,
    callback=_parse_settings,
    metavar="NAME=VALUE",
    help="Set an option of the game, such as max_throws=3 or payouts.trips=3. Repeat it for more.",
)
@option(
    "--stake",
    type=int,
    metavar="N",
    help="Bet this much in each round of ny or pot. The default is 10.",
)
@option(
    "--buy-in",
    type=int,
    metavar="N",
    help="Bring this much cash to a match of street. The default is 500.",
)
@option(
    "--rounds",
    type=int,
    metavar="N",
    help="Play this many rounds. The default is 3 in ny, 10 in street and 5 in pot.",
)
@option(
    "--seats",
    type=int,
    metavar="N",
    help="Play with this many seats, including yours. The default is 2.",
)
@option(
    "--token",
    metavar="TOKEN",
    help="Sign in as an existing player with this token or sign-in link, and save it for later "
    "runs.",
)
@option(
    "--sign-in",
    type=FILE,
    metavar="FILE",
    help="Keep your token for each server in this file, with mode 0600. The default is "
    "sign-ins.json in your configuration folder, which is ~/.config/ceelo on Linux. Your secret "
    "for sealed matches is in vault.sqlite in the same folder.",
)
def play(
    url: str,
    name: str | None,
    join_code: str | None,
    quick: bool,
    sealed: bool,
    match: object,
    rules: str | None,
    preset: str | None,
    settings: dict[str, str],
    token: str | None,
    sign_in: Path | None,
    **chosen: int | None,
) -> None:
    """Play a match in the terminal.

    URL is the address of the server. By default you play the game ny against a bot. The first time
    that you use a server, the command registers you and saves your token. When the match ends, the
    command verifies it.

    Before the match starts, Ctrl-C or closing the terminal leaves the match. After the start, they
    only stop the program, and you can return with --match. The server plays the turns that you
    miss. In a sealed match, missing a reveal puts you out, and can forfeit one round.
    """
    from ceelo_es.client.terminal.sign_ins import SignIns
    from ceelo_es.client.terminal.table import TerminalTable
    from ceelo_es.client.terminal.terms import RequestedTerms

    if quick and match:
        raise Unusable("Give --quick or --match, not both.")
    if quick and sealed:
        raise Unusable("Give --quick or --sealed, not both: a quick match is never sealed.")
    numbers = {field: value for field, value in chosen.items() if value is not None}
    terms = RequestedTerms(rules, preset, settings | numbers)
    file = (sign_in or Path(click.get_app_dir("ceelo")) / "sign-ins.json").expanduser()
    url = url.rstrip("/")
    with SignIns(file).sign_in(url, name, token, join_code) as client, stop_signals_as_ctrl_c():
        table = TerminalTable(client, url)
        if match:
            table.join_or_resume(str(match), must_be_sealed=sealed)
        elif sealed:
            table.host_sealed(terms)
        elif quick:
            table.find_opponents(terms)
        else:
            table.play_bots(terms)
