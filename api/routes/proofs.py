"""The key, checkpoints and proofs."""

from flask import Response

from api.http.routing import Call, Routes
from api.routes.matches import seen_match
from api.schemas import queries, replies
from api.showing import Json
from ceelo_es.proof.verify import Bundle

routes = Routes("proofs", "What lets anyone check the log. docs/proofs.md has the formats.")
_TEXT = "text/plain"


@routes.read("/v1/log/key", None, media=[_TEXT])
def get_log_key(call: Call) -> Response:
    """The key that verifies this log's checkpoints. Keep a copy."""
    return Response(f"{call.wiring.service.keys.signer.verifier}\n", mimetype=_TEXT)


@routes.read("/v1/log/checkpoint", None, media=[_TEXT])
def get_checkpoint(call: Call) -> Response:
    """A signed checkpoint that covers every acknowledged command."""
    return Response(call.wiring.notary.checkpoint().text, mimetype=_TEXT)


@routes.read("/v1/log/consistency", replies.Proof, query=queries.Consistency)
def get_consistency_proof(call: Call) -> Json:
    """The proof that the log at one size extends the log at an earlier one."""
    return {"proof": call.wiring.notary.consistency(call.query["old"], call.query["to"])}


@routes.read("/v1/matches/<id>/bundle", replies.Bundle, query=queries.Invited)
def get_bundle(call: Call) -> Bundle:
    """A match's events with their proofs: all that `ceelo verify` needs besides the key."""
    return call.wiring.notary.bundle(seen_match(call).id)
