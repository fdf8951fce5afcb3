"""The errors that Ceelo raises. An error's `code` is stable, and its message is for people."""


class CeeloError(Exception):
    """The base class. `extra` holds additional fields for the error response."""

    def __init__(self, code: str, detail: str, **extra: object) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail
        self.extra = extra


class Refusal(CeeloError):
    """The rules or the current state do not allow the command."""


class Unauthorized(CeeloError):
    """The request has no valid token."""


class Forbidden(CeeloError):
    """The caller has the wrong role, or is acting on something that belongs to someone else."""


class Stale(CeeloError):
    """The caller asked to act on a version that is no longer the latest."""


class NotFound(CeeloError):
    """The resource does not exist, or the caller may not know that it does."""

    def __init__(self, what: str, id: str = "") -> None:
        super().__init__("not_found", f"There is no {what}{id and ' with the id '}{id}.")


class Invalid(CeeloError):
    """One field of the request has an invalid value."""

    def __init__(self, field: str, problem: str, code: str = "invalid") -> None:
        super().__init__(code, f"{field}: {problem}", errors={field: [problem]})


class TooMany(CeeloError):
    """The caller has exceeded a rate limit or a quota, and may retry later."""

    def __init__(self, detail: str, wait_seconds: int) -> None:
        super().__init__("rate_limited", detail, retry_after=wait_seconds)


class Unavailable(CeeloError):
    """The request cannot be served now. The same request may succeed later."""


class Damaged(CeeloError):
    """The log, or a proof about it, fails verification."""

    def __init__(self, detail: str) -> None:
        super().__init__("log_damaged", detail)


class Unusable(CeeloError):
    """A file, folder, key or option cannot be used as given."""

    def __init__(self, detail: str) -> None:
        super().__init__("unusable", detail)


class TooNew(Unusable):
    """The data was written by a newer version of Ceelo. It is not necessarily damaged."""

    def __init__(self, what: str) -> None:
        super().__init__(f"This version of Ceelo is too old to read {what}. Upgrade it.")
