"""Secrets and signatures, as the Standard Webhooks specification defines them."""

import hmac
from base64 import b64encode

from ceelo_es import system
from ceelo_es.domain.times import SECOND
from ceelo_es.store.keys import Keys


def secret_of(keys: Keys, webhook: str) -> bytes:
    """Derives a webhook's secret from the token key, so that the store holds no secret."""
    return hmac.digest(keys.token[-1], f"webhook|{webhook}".encode(), "sha256")


def as_text(secret: bytes) -> str:
    return f"whsec_{b64encode(secret).decode()}"


def signed_headers(secret: bytes, message_id: str, body: bytes) -> dict[str, str]:
    """Signs one attempt. The receiver compares its time with a real clock, not the log's."""
    timestamp = str(system.now_micros() // SECOND)
    signature = hmac.digest(secret, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return {
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{b64encode(signature).decode()}",
    }
