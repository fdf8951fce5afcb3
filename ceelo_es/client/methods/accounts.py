"""A player's account: its name, wallet, blocks, export and deletion."""

from typing import Any, Self

from ceelo_es.client.methods.base import BaseClient
from ceelo_es.client.responses import Deletion, TopUp, parse_response


class AccountMethods(BaseClient):
    def register(self, name: str, code: str | None = None) -> Self:
        """Registers a player, and returns a client that has their `token`.

        A club's client registers a member. `code` is the server's join code, if it has one.
        """
        body = {"name": name, "code": code} if code else {"name": name}
        return self._with_token(self.post("/v1/players", body)["token"])

    def rename(self, name: str) -> None:
        self.post(self._own_path("/name"), {"name": name})

    def export(self) -> dict[str, Any]:
        """Returns all that the server holds about you."""
        return parse_response(self.get(self._own_path("/export")), dict)

    def delete_account(self) -> Deletion:
        """Deletes your account. This cannot be undone."""
        return parse_response(self.post(self._own_path("/deletion")), Deletion)

    def pay(self, to: str, amount: int, memo: str | None = None, *, key: str | None = None) -> str:
        """Sends cash to another player, and returns the id of the ledger's row.

        To repeat a payment that raised Unreachable, pass that error's `key`.
        """
        body = {"to": to, "amount": amount, "memo": memo}
        return str(self.post("/v1/transfers", body, key=key)["id"])

    def top_up(self, *, key: str | None = None) -> TopUp:
        """Takes the daily top-up. If none is due, the refusal is `limit_reached`."""
        return parse_response(self.post("/v1/me/top-up", key=key), TopUp)

    def block(self, player: str) -> None:
        """Stops another player from paying you, inviting you, or joining what you host."""
        self.post("/v1/me/blocks", {"player": player, "blocked": True})

    def unblock(self, player: str) -> None:
        self.post("/v1/me/blocks", {"player": player, "blocked": False})

    def blocks(self) -> list[str]:
        """Returns the ids of the players whom you block."""
        return [row["player"] for row in self.items("/v1/me/blocks")]
