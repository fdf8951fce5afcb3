"""`ceelo keys`, which makes and replaces the server's secret keys."""

from contextlib import closing
from pathlib import Path

import click

from api.cli.options import on_store
from api.cli.webhooks import all_webhooks
from ceelo_es.application import rotation
from ceelo_es.application.bus import Bus
from ceelo_es.cli.options import FILE, option
from ceelo_es.domain.admin.rotation import DICE, KEY_KINDS, SIGNING, TOKEN
from ceelo_es.domain.games.phrases import counted
from ceelo_es.errors import Unusable
from ceelo_es.store.keys import FILE_OF, FILES, Keys, has_key_files
from ceelo_es.store.location import Location, make_private_folder
from ceelo_es.store.store import Store


@click.group()
def keys() -> None:
    """Make a new store's secret keys, or replace a leaked one."""


@keys.command()
@click.argument("folder", type=FILE, metavar="DIR")
def generate(folder: Path) -> None:
    """Make the three secret keys for a new store.

    The command writes them into DIR, which it creates if needed. Only your user can read them. It
    needs no store, and refuses a folder that already has a key.

    Give the files to every server of one store with --keys, for example as mounted secrets. Never
    use them for a second store. A server without --keys makes its own, and needs no such step.
    """
    folder = folder.expanduser()
    if has_key_files(folder):
        raise Unusable(f"{folder} already has keys, which are never overwritten. Choose another.")
    make_private_folder(folder, "Choose another.")
    new = Keys.generate()
    new.write_new(folder)
    click.echo(
        f"Wrote {', '.join(FILES)} to {folder}. Keep them secret, and use them for one store "
        f"only.\nThe log's public key will be {new.signer.verifier}"
    )


@keys.command()
@click.argument("key", type=click.Choice(KEY_KINDS))
@on_store
@option("--yes", is_flag=True, help="Rotate the token key without asking first.")
def rotate(location: Location, key: str, yes: bool) -> None:
    """Replace one of the three secret keys.

    The command writes the new key into the --keys folder, or else into the data folder, and records
    the change in the log. It changes nothing if that folder is read-only. It is safe to run while
    servers are running. Servers that use this folder switch at once. Take a backup, and then copy
    the key's file to every other server, which responds with 503 until it has the file. No server
    needs a restart.

    After `signing`, the log has a new public key, and the old key signs the change. After `dice`,
    new matches and tournaments use the new key, and existing ones play on with theirs.

    Rotating `token` ends every invite, every webhook's secret, and every token that could be
    derived from the old key. The command says how many that is, and asks before it goes on.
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
        f"Only {location.keys_folder / FILE_OF[key]} has the new key, so take a backup now. Then "
        "copy that file to every server or secret that has its own copy of the keys."
    )


def _describe_what_ends(store: Store) -> str:
    tokens, invites = rotation.derivable_tokens(store), rotation.count_invites(store)
    webhooks = all_webhooks(store)
    return (
        "Rotating the token key ends:\n"
        f"  - {counted(len(tokens.players), 'token')} of players. A player with no other "
        "session and no linked identity is then locked out until an operator or their club "
        "replaces the token.\n"
        f"  - {counted(len(tokens.staff), 'token')} of staff and clubs, including any that a "
        "monitor uses. `ceelo token replace` issues them again.\n"
        f"  - the invites of {counted(invites, 'private match', 'private matches')}. Hosts can "
        "get new ones.\n"
        f"  - the secrets of {counted(len(webhooks), 'webhook')}. `ceelo webhook secret` prints "
        "each new one."
    )


def _confirm() -> None:
    try:
        agreed = click.confirm("Go on?")
    except click.Abort:
        agreed = False
        click.echo()
    if not agreed:
        raise Unusable("Nothing was changed. To rotate the key without being asked, add --yes.")
