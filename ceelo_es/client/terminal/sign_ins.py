"""The private file that stores the player's token for each server."""

import json
from pathlib import Path

import click
import msgspec

from ceelo_es import atomic_files, text_files
from ceelo_es.client import Client, Refused
from ceelo_es.client.terminal.prompts import say
from ceelo_es.client.vault import Vault
from ceelo_es.domain.match.seals import is_32_bytes
from ceelo_es.errors import Unusable

_FIRST_PATIENCE_SECONDS = 2  # A wrong URL should fail quickly.
_LOW_BALANCE = 500


class SignIns:
    def __init__(self, path: Path) -> None:
        self._path = path
        # With the default path, the Python client uses the same vault.
        self._vault = path.with_name("vault.sqlite")

    def sign_in(
        self, url: str, name: str | None, given_token: str | None, code: str | None
    ) -> Client:
        """Returns a signed-in client, and registers the player on the first visit.

        A stored token that still works is never replaced.
        """
        with Client(url, patience=_FIRST_PATIENCE_SECONDS) as anonymous:
            anonymous.get("/v1/log/key")
        stored = self._read().get(url)
        if given_token:
            self._import_token(url, given_token.strip(), stored)
        elif stored is None:
            self._register(url, name, code)
        elif not _is_valid_token(url, stored):
            raise Unusable(
                f"The token in {self._path} no longer works. Give a new one with --token, or "
                "start again with a new --sign-in file."
            )
        client = Client(url, self._read()[url], vault=self._vault)
        me = client.me()
        say(f"You are {me.name}, with {me.balance:,} Ceelo Cash.")
        if me.balance < _LOW_BALANCE:
            say(
                "You are low on cash. Use --stake 0 to play for score alone, or get the daily "
                f"top-up in the lobby at {url}."
            )
        if stored and name and name != me.name:
            say(
                "--name is ignored, because you are already signed in. To play as somebody else, "
                "use a different --sign-in file."
            )
        return client

    def _import_token(self, url: str, given: str, stored: str | None) -> None:
        """Stores a token, or a browser's sign-in link with its secret for sealed matches."""
        token, _, secret = given.rpartition("#code=")[2].partition("&secret=")
        if secret and not is_32_bytes(secret):
            raise Unusable("That sign-in link is not complete.")
        if not _is_valid_token(url, token):
            raise Unusable("That token is unknown on this server, or was replaced.")
        if stored not in (None, token) and _is_valid_token(url, stored):
            raise Unusable(
                f"{self._path} already has another player's token for this server, which would be "
                "lost. Use a new --sign-in file."
            )
        player = token.partition(".")[0]
        if secret and Vault(self._vault).keep_secret(player, secret) != secret:
            raise Unusable(
                f"{self._vault} already has another secret for this player, which would be lost. "
                "Give only the token, or use a --sign-in file in another folder."
            )
        self._write(self._read() | {url: token})

    def _register(self, url: str, given_name: str | None, given_code: str | None) -> None:
        """Registers a player. It prompts for a missing or refused value, unless a flag gave it."""
        # The server shows a token only once, so make sure first that the file can be written.
        self._write(self._read())
        token, name, code = None, given_name, given_code
        with Client(url) as anonymous:
            while token is None:
                name = name or click.prompt("Your name")
                try:
                    token = anonymous.register(name, code).token
                except Refused as refusal:
                    field = _field_at_fault(refusal)
                    if field == "name" and not given_name:
                        say(refusal.detail)
                        name = None
                    elif field == "code" and not given_code:
                        say(refusal.detail)
                        code = click.prompt("The join code")
                    else:
                        raise
        self._write(self._read() | {url: token})
        say(f"Your sign-in is saved in {self._path}.")

    def _read(self) -> dict[str, str]:
        text = text_files.read_start(self._path) if self._path.exists() else ""
        try:
            return msgspec.json.decode(text.strip() or "{}", type=dict[str, str])
        except (ValueError, RecursionError):
            raise Unusable(
                f"{self._path} is not a valid sign-in file. Fix it, or choose another with "
                "--sign-in."
            ) from None

    def _write(self, tokens: dict[str, str]) -> None:
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            atomic_files.write_text(self._path, json.dumps(tokens, indent=2) + "\n")
        except OSError as error:
            raise Unusable(f"Cannot write {self._path}: {error.strerror}.") from None


def _is_valid_token(url: str, token: str | None) -> bool:
    with Client(url, token) as client:
        try:
            client.me()
        except Refused as refusal:
            if refusal.code != "invalid_token":
                raise
            return False
    return True


def _field_at_fault(refusal: Refused) -> str | None:
    """Returns the field that a refused registration should change, if there is one."""
    if refusal.code == "invalid":
        return "name" if refusal.detail.startswith("name") else "code"
    return {"name_taken": "name", "join_code_required": "code"}.get(refusal.code)
