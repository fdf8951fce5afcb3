"""Disputes: a player's complaint, and the work of the staff who review it."""

from collections.abc import Iterator, Mapping
from datetime import date
from typing import Unpack

from ceelo_es.client.methods.base import BaseClient, id_of, path_of
from ceelo_es.client.options import Decision, DisputeFilters, StaffFilters
from ceelo_es.client.responses import (
    Case,
    Dispute,
    Match,
    Reversal,
    StaffMember,
    Tournament,
    parse_response,
)


class DisputeMethods(BaseClient):
    def open_dispute(
        self,
        reason: str,
        *,
        match: Match | str | None = None,
        round: int | None = None,
        tournament: Tournament | str | None = None,
        transfer: str | None = None,
        about: str | None = None,
        with_: str | None = None,
        since: date | str | None = None,
        until: date | str | None = None,
        claimant: str | None = None,
        key: str | None = None,
    ) -> Dispute:
        """Complains about a match or its `round`, a tournament, a transfer, or `about` a player.

        With none of those, the dispute is about your own account. `with_` accuses a second player.
        An operator opens a dispute for the player in `claimant`.
        """
        body = {
            "reason": reason,
            "match": match and id_of(match),
            "round": round,
            "tournament": tournament and id_of(tournament),
            "transfer": transfer,
            "about": about,
            "with": with_,
            "since": since,
            "until": until,
            "claimant": claimant,
        }
        return parse_response(self.post("/v1/disputes", body, key=key), Dispute)

    def dispute(self, dispute: Dispute | str) -> Case:
        """Reads one dispute, with its evidence."""
        return parse_response(self.get(path_of("disputes", dispute)), Case)

    def disputes(self, **filters: Unpack[DisputeFilters]) -> Iterator[Dispute]:
        """Yields your disputes, or everyone's for staff, oldest first and without evidence."""
        return self._list(Dispute, "/v1/disputes", evidence=False, **filters)

    def add_note(
        self, dispute: Dispute | str, note: str, *, internal: bool = False, key: str | None = None
    ) -> Dispute:
        """Adds a note. Only an operator can add an `internal` one, which only staff can read."""
        return self._dispute_command(dispute, "/notes", {"note": note, "internal": internal}, key)

    # The methods below are for staff, and all but the first need an operator.

    def staff(self, **filters: Unpack[StaffFilters]) -> list[StaffMember]:
        """Returns the operators and auditors, including those whose token has been revoked."""
        return list(self._list(StaffMember, "/v1/staff", **filters))

    def assign(
        self, dispute: Dispute | str, operator: str | None, *, key: str | None = None
    ) -> Dispute:
        """Assigns the dispute to the operator with this id, or with None to nobody."""
        return self._dispute_command(dispute, "/assignment", {"assignee": operator}, key)

    def rule(
        self,
        dispute: Dispute | str,
        decision: Decision,
        note: str,
        *,
        compensation: int = 0,
        even_if_repaid: bool = False,
        key: str | None = None,
    ) -> Dispute:
        """Closes the dispute. If it is upheld, the house pays the claimant any `compensation`."""
        body = {
            "decision": decision,
            "note": note,
            "compensation": compensation,
            "even_if_repaid": even_if_repaid,
        }
        return self._dispute_command(dispute, "/ruling", body, key)

    def reopen(self, dispute: Dispute | str, note: str, *, key: str | None = None) -> Dispute:
        """Opens a dispute that has a ruling again. The claimant keeps any compensation."""
        return self._dispute_command(dispute, "/reopening", {"note": note}, key)

    def reverse(
        self, transfer: str, memo: str, *, even_if_compensated: bool = False, key: str | None = None
    ) -> Reversal:
        """Moves a transfer's whole amount back from its payee to its payer."""
        body = {"memo": memo, "even_if_compensated": even_if_compensated}
        response = self.post(path_of("transfers", transfer, "/reversal"), body, key=key)
        return parse_response(response, Reversal)

    def _dispute_command(
        self, dispute: Dispute | str, suffix: str, body: Mapping[str, object], key: str | None
    ) -> Dispute:
        response = self.post(path_of("disputes", dispute, suffix), body, key=key)
        return parse_response(response, Dispute)
