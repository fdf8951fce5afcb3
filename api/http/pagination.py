"""Cursor pagination."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Annotated, Any, Generic, TypeVar
from zlib import crc32

import msgspec

from api.bootstrap import history_changed
from api.http.routing import Call
from api.schemas.fields import UUID
from api.schemas.queries import MAX_INTEGER
from ceelo_es import limits
from ceelo_es.errors import Invalid
from projections.engine.projection import Projection
from projections.engine.view import View
from projections.queries import Filters, PageQuery, Paging

_Count = Annotated[int, msgspec.Meta(ge=0, le=MAX_INTEGER)]
_Score = Annotated[int, msgspec.Meta(ge=-(2**62), le=2**62)]
_Id = Annotated[str, msgspec.Meta(pattern=f"^{UUID}$")]

# The types of the keys by which lists are sorted. A cursor's key is validated against one of them.
INTEGER_KEY = _Count
RANK_KEY = tuple[_Score, _Id]  # A score and a player's id.
SLOT_KEY = tuple[_Count, _Count]  # An event's position, and the number of a row of that event.
TIME_KEY = tuple[_Score, _Count]  # A time in microseconds, and an id among the rows of that time.

K = TypeVar("K")


class _Cursor(msgspec.Struct, Generic[K], array_like=True, forbid_unknown_fields=True):
    list_id: int
    after: K
    size: _Count | None
    log: int | None = None  # The cursors of version 1.1 lack this.


class Pager:
    """Reads one request's `limit`, `order` and `cursor`, and builds the cursor of the next page.

    A cursor holds the id of its list, the last row's key, the log size if that is pinned, and a
    checksum of the log's id, since a restore gives the same keys to other rows.
    """

    def __init__(self, call: Call, key: Any = INTEGER_KEY) -> None:
        self._list_id = crc32(f"{call.request.endpoint}|{call.query.get('order')}".encode())
        self._log = crc32(call.services.log_id.encode())
        self._limit: int = call.query.get("limit", limits.DEFAULT_PAGE_ROWS)
        self.size: int | None = None
        after = None
        if "cursor" in call.query:
            after, self.size = self._decode(call.query["cursor"], key)
        # Fetching one extra row shows whether there is a next page.
        self.paging = Paging(self._limit + 1, after, call.query.get("order") == "newest")

    def reply(
        self,
        keyed_rows: Sequence[tuple[Any, Any]],
        serialize: Callable[[list[Any]], list[Any]] = list,
    ) -> dict[str, Any]:
        """Returns the response body for rows that were fetched with `self.paging`."""
        cursor = None
        if len(keyed_rows) > self._limit:
            packed = msgspec.msgpack.encode(
                (self._list_id, keyed_rows[self._limit - 1][0], self.size, self._log)
            )
            cursor = urlsafe_b64encode(packed).decode().rstrip("=")
        return {"items": serialize([row for _, row in keyed_rows[: self._limit]]), "next": cursor}

    def _decode(self, cursor: str, key: Any) -> tuple[Any, int | None]:
        with suppress(ValueError):
            packed = urlsafe_b64decode(cursor + "==")
            found = msgspec.msgpack.decode(packed, type=_Cursor[key])
            if found.list_id == self._list_id:
                if found.log not in (None, self._log):
                    raise history_changed()
                return found.after, found.size
        raise Invalid("cursor", "Must be the `next` of an earlier page of this list.")


def page_of(
    call: Call,
    projection: Projection,
    page_query: PageQuery,
    serialize: Callable[[list[Any]], list[Any]] = list,
    *,
    filters: Filters | None = None,
    key: Any = INTEGER_KEY,
    pinned: bool = False,
    extra_fields: Callable[[View], dict[str, Any]] = lambda _: {},
) -> dict[str, Any]:
    """Returns the response body for the requested page of a projection's list.

    With `pinned` or a `size` parameter, later pages show the log as it was at the first page.
    `extra_fields` computes more fields of the body from the same view.
    """
    pager = Pager(call, key)
    size = call.query.get("size", pager.size)
    if pager.size not in (None, size):
        raise Invalid("cursor", f"This cursor belongs to size={pager.size}, not size={size}.")
    with call.services.projections.view(projection, size) as view:
        extra = extra_fields(view)
        keyed_rows = page_query(view, {**call.query, **(filters or {})}, pager.paging)
        pager.size = view.size if pinned or size is not None else None
    return pager.reply(keyed_rows, serialize) | extra
