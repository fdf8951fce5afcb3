"""`ceelo keys`, which replaces the server's secret keys."""

from contextlib import closing

import click

from api.cli.options import on_store
from ceelo_es.application import rotation
from ceelo_es.application.bus import Bus
from ceelo_es.cli.options import option
from ceelo_es.domain.admin.rotation import DICE, KEY_KINDS, SIGNING, TOKEN
from ceelo_es.domain.games.phrases import counted
from ceelo_es.errors import Unusable
from ceelo_es.store.keys import FILE_OF
from ceelo_es.store.location import Location
from ceelo_es.store.store import Store


@click.group()
def keys() -> None:
    """Replace a secret key that may have leaked."""


@keys.command()
@click.argument("key", type=click.Choice(KEY_KINDS))
@on_store
@option("--yes", is_flag=True, help="Rotate the token key without asking first.")
def rotate(location: Location, key: str, yes: bool) -> None:
    """Replace one of the three secret keys.

    The command writes the new key into the data folder, and records the change in the log. It is
    safe to run while servers are running. Servers that use this data folder switch at once. Take a
    backup, and then copy the key's file to every other server, which responds with 503 until it has
    the file. No server needs a restart.

    After `signing`, the log has a new public key, and the old key signs the change. After `dice`,
    new matches and tournaments use the new key, and existing ones play on with theirs.

    Rotating `token` ends every invite, and every token that could be derived from the old key.
    The command says how many that is, and asks before it goes on.
    """
    with closing(Store.existing(location)) as store:
        store.own_keys()
        if key == TOKEN:
            click.echo(_describe_what_ends(store))
            if not yes:
                _confirm()
    bus = Bus.open(location)
    with closing(bus.store):
        ended = rotation.rotate(bus, key)
        public_key = bus.keyring.refresh().signer.verifier
    outcomes = {
        SIGNING: f"The log's public key is now {public_key}\nPublish it, and give it to any "
        "witnesses.",
        DICE: "New matches and tournaments use it. Existing ones play on with their old key.",
        TOKEN: f"That ended {counted(ended, 'token')}, and every invite.",
    }
    click.echo(f"Rotated the {key} key. {outcomes[key]}")
    if ended:
        click.echo("`ceelo token list`, with and without --players, shows who needs a new token.")
    click.echo(
        f"Only {location.data / FILE_OF[key]} has the new key, so take a backup now. Then copy "
        "that file to every server that has another data folder."
    )


def _describe_what_ends(store: Store) -> str:
    tokens, invites = rotation.derivable_tokens(store), rotation.count_invites(store)
    return (
        "Rotating the token key ends:\n"
        f"  - {counted(len(tokens.players), 'token')} of players. A player with no other "
        "session and no linked identity is then locked out until an operator or their club "
        "replaces the token.\n"
        f"  - {counted(len(tokens.staff), 'token')} of staff and clubs, including any that a "
        "monitor uses. `ceelo token replace` issues them again.\n"
        f"  - the invites of {counted(invites, 'private match', 'private matches')}. Hosts can "
        "get new ones."
    )


def _confirm() -> None:
    try:
        agreed = click.confirm("Go on?")
    except click.Abort:
        agreed = False
        click.echo()
    if not agreed:
        raise Unusable("Nothing was changed. To rotate the key without being asked, add --yes.")
