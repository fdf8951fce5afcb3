"""The verifier checks who acted for a player, and who worked on a dispute."""

import pytest

from tests.support.disputes import act, opened
from tests.support.tampering import CHEAT, first, log_of, signed_export
from tests.support.tools import ceelo


@pytest.fixture
def verify(lite, tmp_path):
    """Returns a function that verifies the log with one event changed."""
    mia, olu = lite.member(lite.staff("club", "Chat")), lite.operator
    lite.staff("operator", "Pat")
    dispute = opened(lite, mia, transfer=lite.pay(mia, lite.register(), 5).ok()["id"])
    act(lite, dispute, "assignment", olu, assignee=olu.id).ok()
    act(lite, dispute, "notes", olu, note="n", internal=True).ok()

    def verify_with(type, actor=None, where=(), **data):
        events = log_of(lite.store)
        event = first(events, type, **dict(where))
        event["actor"], event["data"] = actor or event["actor"], event["data"] | data
        (tmp_path / "log").write_text(signed_export(events))
        return ceelo("verify", tmp_path / "log", "--key", CHEAT.verifier)

    return verify_with


def test_forged_casework_and_senders_fail(verify):
    assert verify("DisputeAssigned").status == 0
    for ran, words in (
        (verify("CashDebited", acting={"club": "other"}), "a club that does not exist"),
        (verify("CashDebited", acting={"club": "a", "session": "b"}), "one session or club"),
        (verify("DisputeAssigned", assignee_name="Pat"), "somebody who is no operator"),
        (verify("DisputeAssigned", actor="system"), "not an operator's work"),
        (verify("InternalNoteAdded", dispute="other"), "not an operator's work"),
    ):
        assert (ran.status, words in ran.out + ran.err) == (1, True), ran


def test_two_operators_of_one_name_in_an_older_log_get_a_notice(verify):
    ran = verify("StaffAppointed", where={"name": "Pat"}, name="Olu")
    assert (ran.status, "the log cannot tell their actions apart" in ran.out) == (0, True)
