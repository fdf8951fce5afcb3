"""Maps each command type to its handler."""

from collections.abc import Callable
from typing import Any

from ceelo_es.application import commands as c
from ceelo_es.application.handlers import (
    admin,
    disputes,
    invitations,
    matches,
    players,
    quick_match,
    rematches,
    tournaments,
)
from ceelo_es.application.unit_of_work import UnitOfWork

HANDLERS: dict[type[c.Command], Callable[[UnitOfWork, Any], None]] = {
    c.Register: players.register,
    c.Rename: players.rename,
    c.ReplaceToken: players.replace_token,
    c.SetSuspension: players.set_suspension,
    c.SetRanking: players.set_ranking,
    c.SetBlock: invitations.set_block,
    c.Transfer: players.transfer,
    c.Reverse: players.reverse,
    c.TopUp: players.top_up,
    c.Grant: players.grant,
    c.Reclaim: players.reclaim,
    c.CreateMatch: matches.create,
    c.QuickMatch: quick_match.quick_match,
    c.Play: matches.play,
    c.RollToResult: matches.roll_to_result,
    c.Rematch: rematches.rematch,
    c.DeclineMatch: matches.decline,
    c.CancelMatch: matches.cancel,
    c.ActOnDeadline: matches.act_on_deadline,
    c.AbandonMatch: matches.abandon,
    c.CreateTournament: tournaments.create,
    c.EnterTournament: tournaments.enter,
    c.StartTournament: tournaments.start,
    c.LeaveTournament: tournaments.withdraw,
    c.DeclineTournament: tournaments.decline,
    c.CancelTournament: tournaments.cancel,
    c.AdvanceTournament: tournaments.advance,
    c.AbandonTournament: tournaments.abandon,
    c.DisputeRound: disputes.dispute_round,
    c.DisputeTransfer: disputes.dispute_transfer,
    c.DisputePeriod: disputes.dispute_period,
    c.AddNote: disputes.add_note,
    c.Rule: disputes.rule,
    c.Reopen: disputes.reopen,
    c.Appoint: admin.appoint,
    c.Revoke: admin.revoke,
    c.ReplaceStaffToken: admin.replace_staff_token,
    c.EndToken: admin.end_token,
    c.RecordRotation: admin.record_rotation,
    c.RecordConfiguration: admin.record_configuration,
    c.RecordRestore: admin.record_restore,
}
