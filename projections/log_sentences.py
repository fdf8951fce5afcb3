"""A sentence for each event that is in no feed, for the webhook messages that carry it."""

from ceelo_es.domain.admin import access, configuration, redaction, restoration, rotation, staff
from ceelo_es.domain.disputes import casework, docket
from ceelo_es.domain.events import EventData
from ceelo_es.domain.ledger import closing, reversal
from ceelo_es.domain.match import queue
from ceelo_es.domain.tournament import entries

SENTENCES: dict[type[EventData], str] = {
    access.AccessConfigured: "A server starts with changed settings for access or payouts.",
    casework.DisputeAssigned: "An operator changes who handles a dispute.",
    casework.InternalNoteAdded: "An operator adds an internal note to a dispute.",
    closing.PeriodClosed: "An auditor signs off a period.",
    configuration.ServerConfigured: "A server starts with a changed starting cash or top-up.",
    docket.ComplaintDocketed: "A dispute is listed among its claimant's open disputes.",
    entries.EntryListed: "A tournament is listed among those that a player has entered.",
    queue.TableQueued: "Quick match opens a table.",
    redaction.TextRedacted: "An operator erases a text.",
    restoration.StoreRestored: "The store is restored from a backup, and the log gets a new key.",
    reversal.TransferReversed: "An operator reverses a transfer.",
    rotation.KeyRotated: "One of the server's secret keys is replaced.",
    staff.StaffAppointed: "A token is created for a member of staff or a club.",
    staff.StaffRevoked: "The token of a member of staff or a club is revoked.",
    staff.StaffTokenEnded: "The token of a member of staff or a club ends.",
    staff.StaffTokenReplaced: "The token of a member of staff or a club is replaced.",
}
