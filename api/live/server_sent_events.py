"""Sends a match's frames as server-sent events."""

from collections.abc import Iterator
from contextlib import suppress

from flask import Response

from api.http.bridge import await_
from api.live.frames import PAGE_FRAMES, Frame
from api.live.subscription import Subscription
from ceelo_es.errors import CeeloError

_HEARTBEAT_SECONDS = 15


def event_stream(subscription: Subscription[Frame]) -> Response:
    headers = {"X-Accel-Buffering": "no"}  # This tells nginx to pass each event on at once.
    response = Response(_events(subscription), mimetype="text/event-stream", headers=headers)
    response.call_on_close(subscription.close)
    return response


def _events(subscription: Subscription[Frame]) -> Iterator[bytes]:
    yield b"retry: 1000\n\n"
    # After an error the client reconnects with its Last-Event-ID, and is then told what is wrong.
    with suppress(CeeloError):
        while not subscription.is_stopping:
            frames = await_(subscription.next_items(_HEARTBEAT_SECONDS, PAGE_FRAMES))
            events = b"".join(b"id: %d\ndata: %s\n\n" % (it.cursor, it.json) for it in frames)
            yield events or b": still here\n\n"
            if frames and frames[-1].ends_match:
                return
