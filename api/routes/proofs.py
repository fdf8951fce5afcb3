"""The routes for the log's key, checkpoints, witnesses and proofs."""

from flask import Response

from api.http.routing import Call, Routes
from api.routes.matches import visible_match
from api.schemas import queries, replies
from api.schemas.serializers import Json
from ceelo_es.proof.formats import Bundle
from ceelo_es.tlog.notes import Checkpoint

routes = Routes(
    "proofs",
    "These routes let anyone verify the signed log of events without trusting the server. See "
    "docs/reference/proof-formats.md for the formats.",
)
_PLAIN_TEXT = "text/plain"


def requested_checkpoint(call: Call, min_size: int = 0) -> Checkpoint:
    """Returns the latest checkpoint, or with `?witnessed=true` the latest that has its quorum."""
    if call.query.get("witnessed"):
        return call.services.witnesses.witnessed(min_size)
    return call.services.notary.checkpoint()


@routes.read("/v1/log/key", None, media=[_PLAIN_TEXT])
def get_log_key(call: Call) -> Response:
    """Get the log's public key.

    The key verifies the signatures on this log's checkpoints. It is one line of text, in the C2SP
    signed-note format.

    Fetch the key once and keep your own copy. A key that you fetch together with the data that you
    want to verify proves nothing.
    """
    return Response(f"{call.services.keyring.refresh().signer.verifier}\n", mimetype=_PLAIN_TEXT)


@routes.read("/v1/log/handovers", replies.Handovers)
def get_key_handovers(call: Call) -> Json:
    """List the rotations of the log's key.

    Each is a signed note that names an old key and the key that replaced it. Both keys sign it, so
    whoever trusts the old key can check the new one.
    """
    return {"handovers": call.services.notary.handovers()}


@routes.read("/v1/log/checkpoint", None, query=queries.Witnessed, media=[_PLAIN_TEXT])
def get_checkpoint(call: Call) -> Response:
    """Get a signed checkpoint of the log.

    A checkpoint is a signed text in the C2SP tlog-checkpoint format. It states the log's size,
    which is its number of events, and its root, which is the Merkle tree hash of those events.

    By default the checkpoint covers every command that the server has acknowledged. A checkpoint
    never ends in the middle of a command.
    """
    return Response(requested_checkpoint(call).text, mimetype=_PLAIN_TEXT)


@routes.read("/v1/log/consistency", replies.Proof, query=queries.Consistency)
def get_consistency_proof(call: Call) -> Json:
    """Get a consistency proof between two sizes of the log.

    The proof shows that the log at the size `to` begins with the same events as the log at the size
    `from`. It is the consistency proof of RFC 9162. The proof is empty if `from` is 0 or equals
    `to`.
    """
    return {"proof": call.services.notary.consistency(call.query["old"], call.query["to"])}


@routes.read("/v1/log/witnesses", replies.LogWitnesses)
def get_log_witnesses(call: Call) -> Json:
    """List the log's witnesses.

    A witness is another party's server. It cosigns a checkpoint only if that checkpoint extends the
    last one that it cosigned. The response says how many events each witness has cosigned. See
    docs/guides/witnesses.md.
    """
    witnesses = call.services.witnesses
    cosigned = witnesses.cosigned()
    return {
        "size": call.services.notary.size(),
        "witnessed_size": cosigned.witnessed_size(),
        "witnesses": witnesses.standings(cosigned),
    }


@routes.read("/v1/matches/<id>/witnesses", replies.MatchWitnesses, query=queries.Invited)
def get_match_witnesses(call: Call) -> Json:
    """List the witnesses that have cosigned a match.

    A witness has cosigned a match if it has cosigned a checkpoint that covers all the match's
    events so far.

    The response is only the server's claim. To check it, fetch the match's bundle with
    `witnessed=true`, and run `ceelo verify --policy` with a policy of your own.
    """
    size = call.services.notary.size_with(visible_match(call).id)
    witnesses = call.services.witnesses
    cosigned = witnesses.cosigned()
    return {
        "witnessed": (cosigned.witnessed_size() or 0) >= size,
        "witnesses": [
            {**it._asdict(), "cosigned": it.size >= size} for it in witnesses.standings(cosigned)
        ],
    }


@routes.read("/v1/matches/<id>/bundle", replies.Bundle, query=queries.Bundle, pool="replay")
def get_bundle(call: Call) -> Bundle:
    """Get the proof bundle of a match.

    A bundle has a signed checkpoint and every event of the match, each with a proof that it is in
    the log. The command `ceelo verify` checks a bundle offline, and needs only the log's public
    key.
    """
    notary, match = call.services.notary, visible_match(call).id
    min_size = notary.size_with(match) if call.query.get("witnessed") else 0
    return notary.bundle(match, requested_checkpoint(call, min_size))
