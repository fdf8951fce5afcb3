"""`ceelo webhook`, which manages the URLs to which the server sends events."""

from contextlib import closing
from difflib import get_close_matches

import click
import httpx

from api.cli.options import on_store
from api.cli.tokens import active_with
from api.webhooks import signing
from api.webhooks.messages import has_revoked_club, message_types
from ceelo_es import limits, network, system
from ceelo_es.application.bus import Bus
from ceelo_es.cli.options import option
from ceelo_es.domain.admin.staff import CLUB, Staff
from ceelo_es.domain.games.phrases import n_events
from ceelo_es.domain.times import from_micros
from ceelo_es.errors import Unusable
from ceelo_es.store.location import Location
from ceelo_es.store.store import Store
from ceelo_es.store.webhooks import OK, RETRYING, Health, Webhook

_CLUB_REVOKED = "The webhook's club was revoked, so the webhook can only be removed."

_which = click.argument("id_or_url", metavar="ID_OR_URL")


@click.group()
def webhook() -> None:
    """Send the log's events to a URL as they happen.

    These commands work directly on a store that `ceelo serve` has created. A running server
    notices each change within a second.
    """


@webhook.command()
@click.argument("url")
@on_store
@option(
    "--club",
    metavar="NAME",
    help="Send only the feed of the club with this name or id. Without it, the URL gets the whole "
    "log, including private matches, disputes and internal notes.",
)
@option(
    "--type",
    "types",
    multiple=True,
    metavar="TYPE",
    help="Send only messages of this type, which is an event type or TurnBegan. Repeat the option "
    "for more types. The default is all of them.",
)
@option(
    "--after",
    type=click.IntRange(min=-1),
    metavar="POSITION",
    help="Start after this position in the log. Give -1 for the beginning. The default is the end.",
)
def add(
    location: Location, url: str, club: str | None, types: tuple[str, ...], after: int | None
) -> None:
    """Add a webhook, and print its secret.

    The receiver verifies each delivery with the secret and any Standard Webhooks library. A URL can
    have one webhook. Repeating the command prints the same secret, and changes nothing.
    """
    _check_url(url)
    _check_types(types, is_for_club=club is not None)
    bus = Bus.open_existing(location)
    with closing(bus.store) as store:
        club_id = None if club is None else _find_club(store, club)
        last = store.count() - 1
        if after is not None and after > last:
            raise Unusable(f"--after must be at most {last}, the position of the last event.")
        start = last if after is None else after
        new = Webhook(system.ordered_id(), url, club_id, tuple(sorted(set(types))), start)
        stored = store.webhooks.add(new)
        skips_events = after is not None and stored.position < after
        if (stored.club, stored.types) != (new.club, new.types) or skips_events:
            raise Unusable(
                f"The webhook {stored.id} already has that URL, with other settings. Remove it "
                "first, or use another URL, such as one with a different query."
            )
        secret = signing.secret_of(bus.keyring.refresh(), stored.id)
        outcome = "Added" if stored is new else "Nothing was changed. That URL already has"
        click.echo(f"{outcome} the webhook {stored.id}, for {_scope_of(store, stored)}.", err=True)
    click.echo(signing.as_text(secret))


@webhook.command("list")
@on_store
def list_webhooks(location: Location) -> None:
    """List the webhooks, and how their deliveries are going.

    A webhook's status is `ok`, `retrying` or `paused`. It is behind by the events of the log that
    it has not yet delivered or passed over.
    """
    with closing(Store.existing(location)) as store:
        last = store.count() - 1
        for it in all_webhooks(store):
            click.echo(f"{it.id}  {it.health.status:<8}  {_without_password(it.url)}")
            behind = n_events(last - it.position)
            click.echo(f"  For {_scope_of(store, it)}. At position {it.position}, {behind} behind.")
            if it.health.status != OK:
                click.echo(f"  {_describe_problem(store, it)}")


@webhook.command()
@_which
@on_store
def retry(location: Location, id_or_url: str) -> None:
    """Resume a paused webhook, or retry a failing one now.

    Deliveries go on from the first message that the receiver has not accepted.
    """
    with closing(Store.existing(location)) as store:
        found = _find(store, id_or_url)
        if has_revoked_club(store, found):
            raise Unusable(_CLUB_REVOKED)
        store.webhooks.set_health(found.id, Health())
    click.echo(f"The webhook {found.id} goes on after position {found.position}.")


@webhook.command()
@_which
@on_store
def remove(location: Location, id_or_url: str) -> None:
    """Remove a webhook.

    The command prints the position that the webhook had reached. To change a URL or a secret and
    miss nothing, add a new webhook with that position as --after.
    """
    with closing(Store.existing(location)) as store:
        found = _find(store, id_or_url)
        store.webhooks.remove(found.id)
    click.echo(f"Removed the webhook {found.id}. It was at position {found.position}.")


@webhook.command()
@_which
@on_store
def secret(location: Location, id_or_url: str) -> None:
    """Print a webhook's secret again. Rotating the token key changes every secret."""
    with closing(Store.existing(location)) as store:
        click.echo(signing.as_text(signing.secret_of(store.own_keys(), _find(store, id_or_url).id)))


def _check_url(url: str) -> None:
    """The messages leave the URL out, because it can hold a secret."""
    if len(url) > limits.WEBHOOK_URL_CHARACTERS:
        raise Unusable(f"The URL is longer than {limits.WEBHOOK_URL_CHARACTERS:,} characters.")
    if not url.isprintable() or " " in url or "#" in url:
        raise Unusable("The URL must have no spaces, no invisible characters and no #.")
    if not network.is_address(url.partition("?")[0]):
        raise Unusable(
            "The URL must have the scheme https or http, a host, and no port above 65535, like "
            "https://example.org/hooks."
        )


def _check_types(types: tuple[str, ...], is_for_club: bool) -> None:
    known = message_types(is_for_club=False)
    for type in types:
        if type not in known:
            hints = [f" Did you mean {it}?" for it in get_close_matches(type, known, n=1)]
            raise Unusable(
                f"--type {type!r} is not an event type or TurnBegan.{''.join(hints)} Give one "
                "type to each --type."
            )
        if type not in message_types(is_for_club):
            raise Unusable(f"A club's feed never has {type}. Only the whole log does.")


def _find_club(store: Store, id_or_name: str) -> str:
    clubs = [staff for staff in active_with(store, id_or_name) if staff.role == CLUB]
    if len(clubs) != 1:
        count = "Several clubs have" if clubs else "No active club has"
        raise Unusable(f"{count} that name. Give a club's id from `ceelo token list`.")
    return clubs[0].id


def all_webhooks(store: Store) -> list[Webhook]:
    """Also works on a store of version 1.0 or 1.1 that no server has upgraded yet."""
    return store.webhooks.all() if store.webhooks.exist() else []


def _find(store: Store, id_or_url: str) -> Webhook:
    for found in all_webhooks(store):
        if id_or_url in (found.id, found.url):
            return found
    raise Unusable("No webhook has that id or URL. Give an id from `ceelo webhook list`.")


def _scope_of(store: Store, webhook: Webhook) -> str:
    club = webhook.club and store.load(Staff, webhook.club)
    source = f"the feed of the club {club.name}" if club else "the whole log"
    return f"{source} ({', '.join(webhook.types)} only)" if webhook.types else source


def _without_password(url: str) -> str:
    address = httpx.URL(url)
    return str(address.copy_with(userinfo=b"***")) if address.userinfo else url


def _describe_problem(store: Store, webhook: Webhook) -> str:
    if has_revoked_club(store, webhook):
        return _CLUB_REVOKED
    health = webhook.health
    since = f" The first failure was at {_time(health.failing_since)}." if health.failures else ""
    if health.status == RETRYING:
        return f"{health.problem}{since} The next attempt is at {_time(health.retry_at)}."
    return f"{health.problem}{since} `ceelo webhook retry` resumes it."


def _time(micros: int) -> str:
    return f"{from_micros(micros)[:19]}Z"
