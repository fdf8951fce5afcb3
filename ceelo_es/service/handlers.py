"""The one handler of each command."""

from collections.abc import Callable
from typing import Any

from ceelo_es.service import commands as c
from ceelo_es.service import desk, matches, players
from ceelo_es.service.unit_of_work import UnitOfWork

HANDLERS: dict[type[c.Command], Callable[[UnitOfWork, Any], None]] = {
    c.Register: players.register,
    c.Rename: players.rename,
    c.ReplaceToken: players.replace_token,
    c.SetSuspension: players.set_suspension,
    c.Transfer: players.transfer,
    c.TopUp: players.top_up,
    c.Grant: players.grant,
    c.Reclaim: players.reclaim,
    c.CreateMatch: matches.create,
    c.QuickMatch: matches.quick_match,
    c.Play: matches.play,
    c.RollToResult: matches.roll_to_result,
    c.Rematch: matches.rematch,
    c.ActOnDeadline: matches.act_on_deadline,
    c.AbandonMatch: matches.abandon,
    c.OpenDispute: desk.open_dispute,
    c.Rule: desk.rule,
    c.Appoint: desk.appoint,
    c.Revoke: desk.revoke,
    c.ReplaceStaffToken: desk.replace_staff_token,
    c.RecordRestore: desk.record_restore,
}
