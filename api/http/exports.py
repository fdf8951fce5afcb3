"""Streams an export as a download, in gzip if the client accepts that."""

import zlib
from collections.abc import Iterable, Iterator

from flask import Response

from api.http.scope import Connection, ScopedRequest
from ceelo_es.errors import CeeloError
from ceelo_es.proof.json_stream import CUT_SHORT

_GZIP_LEVEL = 1  # This is the fastest level. The CPU is shared with the players' commands.


def download(
    request: ScopedRequest, chunks: Iterable[str | bytes], media_type: str, filename: str
) -> Response:
    headers = {
        "Content-Disposition": f'attachment; filename="{filename}"',
        "Vary": "Accept-Encoding",
    }
    body = _until_failure(chunks, request.scope.connection)
    if request.accept_encodings.quality("gzip") > 0:
        headers["Content-Encoding"] = "gzip"
        body = _gzip(body)
    return Response(body, mimetype=media_type, headers=headers)


def cut_short(why: str) -> bytes:
    """Returns the last line of an export that failed after its status was sent.

    No reader of CSV, JSON Lines or a journal accepts this line.
    """
    return f"\n{CUT_SHORT}, FETCH IT AGAIN: {why}\n".encode()


def _until_failure(chunks: Iterable[str | bytes], connection: Connection) -> Iterator[bytes]:
    try:
        for chunk in chunks:
            if connection.server_stopping.done():
                yield cut_short("The server is stopping.")
                return
            yield chunk.encode() if isinstance(chunk, str) else chunk
    except CeeloError as error:
        yield cut_short(error.detail)


def _gzip(chunks: Iterable[bytes]) -> Iterator[bytes]:
    compressor = zlib.compressobj(_GZIP_LEVEL, wbits=16 + zlib.MAX_WBITS)
    for chunk in chunks:
        yield compressor.compress(chunk) + compressor.flush(zlib.Z_SYNC_FLUSH)
    yield compressor.flush()
