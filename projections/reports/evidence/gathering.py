"""Gathers the evidence for a dispute of any subject."""

from ceelo_es.application.replay import Replays
from ceelo_es.domain.disputes.dispute import Claim, DisputeOpened
from projections.queries import Record
from projections.reports.evidence.accusations import accusation_evidence
from projections.reports.evidence.context import EvidenceContext
from projections.reports.evidence.draft import Draft
from projections.reports.evidence.matches import MatchEvidence, VerdictSerializer
from projections.reports.evidence.own_account import own_account_evidence
from projections.reports.evidence.tournaments import tournament_evidence
from projections.reports.evidence.transfers import transfer_evidence


class EvidenceGatherer:
    """Serves one request. Disputes about the same match share the work."""

    def __init__(
        self, context: EvidenceContext, replays: Replays, serialize_verdict: VerdictSerializer
    ) -> None:
        self._context, self._replays = context, replays
        self._matches = MatchEvidence(context, replays, serialize_verdict)

    def of(self, claim: Claim) -> Record:
        return self._draft(claim).finish(self._context.is_staff)

    def _draft(self, claim: Claim) -> Draft:
        context, claimant = self._context, claim.claimant
        if isinstance(claim, DisputeOpened):
            return self._matches.of(claimant, claim.match, claim.round)
        if claim.match:
            return self._matches.of(claimant, claim.match, None)
        if claim.tournament:
            return tournament_evidence(context, self._replays, claimant, claim.tournament)
        if claim.transfer:
            return transfer_evidence(context, claimant, claim.transfer)
        if claim.about:
            return accusation_evidence(context, claim)
        return own_account_evidence(context, claim)
