"""Cursors, and the page of a list."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Sequence
from typing import Annotated, Any
from zlib import crc32

import msgspec

from api.routing import Call
from api.schemas.fields import UUID
from api.schemas.queries import MOST
from ceelo_es.errors import Invalid
from projections.view import Filters, Page, Paging, View

_DEFAULT_ROWS = 100

Count = Annotated[int, msgspec.Meta(ge=0, le=MOST)]
Ranked = tuple[
    Annotated[int, msgspec.Meta(ge=-(2**62), le=2**62)],
    Annotated[str, msgspec.Meta(pattern=f"^{UUID}$")],
]
Listing = Callable[[View, Filters, Paging], Page]


class Pager:
    """A cursor holds a mark of its list, the last row's key, and for a report the log's size."""

    def __init__(self, call: Call, key: Any = Count) -> None:
        self._mark = crc32(f"{call.request.endpoint}|{call.query.get('order')}".encode())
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
            packed = msgspec.msgpack.encode((self._mark, keyed[self._limit - 1][0], self.size))
            cursor = urlsafe_b64encode(packed).decode().rstrip("=")
        return {"items": show([row for _, row in keyed[: self._limit]]), "next": cursor}

    def _read(self, cursor: str, key: Any) -> tuple[Any, int | None]:
        try:
            packed = urlsafe_b64decode(cursor + "==")
            mark, after, size = msgspec.msgpack.decode(packed, type=tuple[int, key, Count | None])
            if mark == self._mark:
                return after, size
        except ValueError:
            pass
        raise Invalid("cursor", "Must be the `next` of an earlier page of this list.")


def page_of(
    call: Call,
    listing: Listing,
    show: Callable[[list[Any]], list[Any]] = list,
    *,
    filters: Filters | None = None,
    key: Any = Count,
    pinned: bool = False,
) -> dict[str, Any]:
    """With `pinned`, every later page shows the log as it was at the first."""
    pager = Pager(call, key)
    with call.site.follower.view(pager.size) as view:
        keyed = listing(view, {**call.query, **(filters or {})}, pager.paging)
        pager.size = view.size if pinned else None
    return pager.reply(keyed, show)
