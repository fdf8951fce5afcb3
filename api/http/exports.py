"""Streaming an export as a download, in gzip if the client accepts that."""

import zlib
from collections.abc import Iterable, Iterator

from flask import Request, Response

from ceelo_es.errors import CeeloError

_GZIP_LEVEL = 1  # the quickest, since the server's time is the players'
# A key of the WSGI environ: the export's `Packer`, for a server that must end it early.
PACKER = "ceelo.packer"


class Packer:
    """Makes the bytes of an export, in gzip or as they are."""

    def __init__(self, gzip: bool = False) -> None:
        self._gzip = zlib.compressobj(_GZIP_LEVEL, wbits=16 + zlib.MAX_WBITS) if gzip else None
        self._has_ended = False

    def pack(self, chunk: str | bytes, is_last: bool = False) -> bytes:
        if self._has_ended:  # a server that stops just then would call a whole export cut short
            return b""
        raw, self._has_ended = chunk.encode() if isinstance(chunk, str) else chunk, is_last
        if self._gzip is None:
            return raw
        flush = zlib.Z_FINISH if is_last else zlib.Z_SYNC_FLUSH
        return self._gzip.compress(raw) + self._gzip.flush(flush)

    def cut_short(self, why: str) -> bytes:
        """The last line of an export that failed after its status was sent. No reader takes it."""
        return self.pack(f"\nEXPORT CUT SHORT, FETCH IT AGAIN: {why}\n", is_last=True)


def download(
    asked: Request, chunks: Iterable[str | bytes], media_type: str, filename: str
) -> Response:
    headers = {
        "Content-Disposition": f'attachment; filename="{filename}"',
        "Vary": "Accept-Encoding",
    }
    if gzip := asked.accept_encodings.quality("gzip") > 0:
        headers["Content-Encoding"] = "gzip"
    packer = asked.environ[PACKER] = Packer(gzip)

    def packed() -> Iterator[bytes]:
        try:
            yield from map(packer.pack, chunks)
        except CeeloError as error:
            yield packer.cut_short(error.detail)
        else:
            yield packer.pack(b"", is_last=True)

    return Response(packed(), mimetype=media_type, headers=headers)
