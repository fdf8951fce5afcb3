"""The routes for the log's key, checkpoints, witnesses and proofs."""

from flask import Response

from api.http.routing import Call, Routes
from api.routes.matches import visible_match
from api.schemas import queries, replies
from api.schemas.serializers import Json
from ceelo_es.proof.formats import Bundle
from ceelo_es.tlog.notes import Checkpoint

routes = Routes("proofs", "What lets anyone check the log. docs/proofs.md has the formats.")
_PLAIN_TEXT = "text/plain"


def requested_checkpoint(call: Call, min_size: int = 0) -> Checkpoint:
    """Returns the latest checkpoint, or with `?witnessed=true` the latest that has its quorum."""
    if call.query.get("witnessed"):
        return call.services.witnesses.witnessed(min_size)
    return call.services.notary.checkpoint()


@routes.read("/v1/log/key", None, media=[_PLAIN_TEXT])
def get_log_key(call: Call) -> Response:
    """The key that verifies this log's checkpoints. Keep a copy."""
    return Response(f"{call.services.keys.signer.verifier}\n", mimetype=_PLAIN_TEXT)


@routes.read("/v1/log/checkpoint", None, query=queries.Witnessed, media=[_PLAIN_TEXT])
def get_checkpoint(call: Call) -> Response:
    """A signed checkpoint that covers every acknowledged command."""
    return Response(requested_checkpoint(call).text, mimetype=_PLAIN_TEXT)


@routes.read("/v1/log/consistency", replies.Proof, query=queries.Consistency)
def get_consistency_proof(call: Call) -> Json:
    """The proof that the log at one size extends the log at an earlier one."""
    return {"proof": call.services.notary.consistency(call.query["old"], call.query["to"])}


@routes.read("/v1/log/witnesses", replies.LogWitnesses)
def get_log_witnesses(call: Call) -> Json:
    """The witnesses, who cosign a checkpoint only if it extends their last, and how far each is."""
    witnesses = call.services.witnesses
    cosigned = witnesses.cosigned()
    return {
        "size": call.services.notary.size(),
        "witnessed_size": cosigned.witnessed_size(),
        "witnesses": witnesses.standings(cosigned),
    }


@routes.read("/v1/matches/<id>/witnesses", replies.MatchWitnesses, query=queries.Invited)
def get_match_witnesses(call: Call) -> Json:
    """Which witnesses have cosigned a checkpoint that covers this match as it stands."""
    witnesses, size = (
        call.services.witnesses,
        call.services.notary.size_with(visible_match(call).id),
    )
    cosigned = witnesses.cosigned()
    return {
        "witnessed": (cosigned.witnessed_size() or 0) >= size,
        "witnesses": [
            {**it._asdict(), "cosigned": it.size >= size} for it in witnesses.standings(cosigned)
        ],
    }


@routes.read("/v1/matches/<id>/bundle", replies.Bundle, query=queries.Bundle, pool="replay")
def get_bundle(call: Call) -> Bundle:
    """A match's events with their proofs: all that `ceelo verify` needs besides the key."""
    notary, match = call.services.notary, visible_match(call).id
    min_size = notary.size_with(match) if call.query.get("witnessed") else 0
    return notary.bundle(match, requested_checkpoint(call, min_size))
