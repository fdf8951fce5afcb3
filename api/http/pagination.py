"""Cursors, and the page of a list."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Annotated, Any
from zlib import crc32

import msgspec

from api.http.routing import Call
from api.schemas.fields import UUID
from api.schemas.queries import MAX_INTEGER
from ceelo_es.errors import Invalid
from projections.engine.projection import Projection
from projections.engine.view import View
from projections.queries import Filters, Page, Paging

_DEFAULT_ROWS = 100

_Count = Annotated[int, msgspec.Meta(ge=0, le=MAX_INTEGER)]
_Figure = Annotated[int, msgspec.Meta(ge=-(2**62), le=2**62)]
_Id = Annotated[str, msgspec.Meta(pattern=f"^{UUID}$")]

# The types that the key of a list's rows may have. Not a union: msgspec 0.23 crashes the
# process on a union of a tuple and a bounded int.
KeyTypes = Sequence[Any]
COUNTED: KeyTypes = (_Count,)
RANKED: KeyTypes = (tuple[_Figure, _Id],)
SLOTTED: KeyTypes = (tuple[_Count, _Count], _Count)

Listing = Callable[[View, Filters, Paging], Page]


class Pager:
    """A cursor holds the id of its list, the last row's key, and for a report the log's size."""

    def __init__(self, call: Call, key: KeyTypes = COUNTED) -> None:
        self._list_id = crc32(f"{call.request.endpoint}|{call.query.get('order')}".encode())
        self._limit: int = call.query.get("limit", _DEFAULT_ROWS)
        self.size: int | None = None
        after = None
        if "cursor" in call.query:
            after, self.size = self._read(call.query["cursor"], key)
        # One row more than is asked for tells whether there is a next page.
        self.paging = Paging(self._limit + 1, after, call.query.get("order") == "newest")

    def reply(
        self, keyed: Sequence[tuple[Any, Any]], show: Callable[[list[Any]], list[Any]] = list
    ) -> dict[str, Any]:
        cursor = None
        if len(keyed) > self._limit:
            packed = msgspec.msgpack.encode((self._list_id, keyed[self._limit - 1][0], self.size))
            cursor = urlsafe_b64encode(packed).decode().rstrip("=")
        return {"items": show([row for _, row in keyed[: self._limit]]), "next": cursor}

    def _read(self, cursor: str, key_types: KeyTypes) -> tuple[Any, int | None]:
        for key in key_types:
            with suppress(ValueError):
                packed = urlsafe_b64decode(cursor + "==")
                shape = tuple[int, key, _Count | None]  # type: ignore[valid-type]
                list_id, after, size = msgspec.msgpack.decode(packed, type=shape)
                if list_id == self._list_id:
                    return after, size
        raise Invalid("cursor", "Must be the `next` of an earlier page of this list.")


def page_of(
    call: Call,
    projection: Projection,
    listing: Listing,
    show: Callable[[list[Any]], list[Any]] = list,
    *,
    filters: Filters | None = None,
    key: KeyTypes = COUNTED,
    pinned: bool = False,
    beside: Callable[[View], dict[str, Any]] = lambda _: {},
) -> dict[str, Any]:
    """With `pinned` or a `size`, every later page shows the log as it was at the first.

    `beside` gives more fields of the reply, from the same view.
    """
    pager = Pager(call, key)
    size = call.query.get("size", pager.size)
    if pager.size not in (None, size):
        raise Invalid("cursor", f"It is of the list at size {pager.size}, not {size}.")
    with call.services.projections.view(projection, size) as view:
        more = beside(view)
        keyed = listing(view, {**call.query, **(filters or {})}, pager.paging)
        pager.size = view.size if pinned or size is not None else None
    return pager.reply(keyed, show) | more
