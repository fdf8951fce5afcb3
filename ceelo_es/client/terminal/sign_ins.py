"""The private file that keeps a token for each server."""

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

_FIRST_PATIENCE_SECONDS = 2  # a wrong address should not take long to show
_POOR = 500


class SignIns:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._vault = path.with_name("vault.sqlite")  # by default, that of the Python client too

    def client_of(
        self, url: str, name: str | None, given_token: str | None, code: str | None
    ) -> Client:
        """Registers a player the first time. A kept token that still works is never replaced."""
        with Client(url, patience=_FIRST_PATIENCE_SECONDS) as anyone:
            anyone.get("/v1/log/key")
        kept = self._read().get(url)
        if given_token:
            self._adopt(url, given_token.strip(), kept)
        elif kept is None:
            self._register(url, name, code)
        elif not _works(url, kept):
            raise Unusable(
                f"The token in {self._path} no longer works. Give a new one with --token, or "
                "start again with a new --sign-in file."
            )
        client = Client(url, self._read()[url], vault=self._vault)
        me = client.me()
        say(f"You are {me.name}, with {me.balance} Ceelo Cash.")
        if me.balance < _POOR:
            say(f"--stake 0 plays for score alone, and the lobby at {url} has a daily top-up.")
        if kept and name and name != me.name:
            say("To be somebody else on this server, give a --sign-in file of their own.")
        return client

    def _adopt(self, url: str, given: str, kept: str | None) -> None:
        """Takes a token, or a browser's sign-in link with its secret for sealed matches."""
        token, _, secret = given.rpartition("#code=")[2].partition("&secret=")
        if secret and not is_32_bytes(secret):
            raise Unusable("That sign-in link is not complete.")
        if not _works(url, token):
            raise Unusable("That token is unknown on this server, or was replaced.")
        if kept not in (None, token) and _works(url, kept):
            raise Unusable(
                f"{self._path} holds another player's token for this server, which would be "
                "lost. Give a new --sign-in file."
            )
        player = token.partition(".")[0]
        if secret and Vault(self._vault).keep_secret(player, secret) != secret:
            raise Unusable(
                f"{self._vault} holds another secret of this player, which would be lost. Give "
                "the token alone, or a --sign-in file in another folder."
            )
        self._write(self._read() | {url: token})

    def _register(self, url: str, given_name: str | None, given_code: str | None) -> None:
        """It asks for what is missing or refused, unless that came from a flag."""
        self._write(self._read())  # first, since a token is shown only once
        token, name, code = None, given_name, given_code
        with Client(url) as anyone:
            while token is None:
                name = name or click.prompt("Your name")
                try:
                    token = anyone.register(name, code).token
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
        say(f"Your sign-in is kept in {self._path}.")

    def _read(self) -> dict[str, str]:
        text = text_files.read_start(self._path) if self._path.exists() else ""
        try:
            return msgspec.json.decode(text.strip() or "{}", type=dict[str, str])
        except (ValueError, RecursionError):
            raise Unusable(
                f"{self._path} is not a file of sign-ins. Mend it, or name another with --sign-in."
            ) from None

    def _write(self, tokens: dict[str, str]) -> None:
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            atomic_files.write_text(self._path, json.dumps(tokens, indent=2) + "\n")
        except OSError as error:
            raise Unusable(f"Cannot write {self._path}: {error.strerror}.") from None


def _works(url: str, token: str | None) -> bool:
    with Client(url, token) as client:
        try:
            client.me()
        except Refused as refusal:
            if refusal.code != "invalid_token":
                raise
            return False
    return True


def _field_at_fault(refusal: Refused) -> str | None:
    """Of a registration."""
    if refusal.code == "invalid":
        return "name" if refusal.detail.startswith("name") else "code"
    return {"name_taken": "name", "join_code_required": "code"}.get(refusal.code)
