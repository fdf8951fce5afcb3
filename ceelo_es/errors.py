"""Every way in which Ceelo says no. `code` is stable; the message is for people."""


class CeeloError(Exception):
    def __init__(self, code: str, detail: str, **extra: object) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail
        self.extra = extra


class Refusal(CeeloError):
    """Against the rules or the state."""


class Unauthorized(CeeloError):
    """No valid token."""


class Forbidden(CeeloError):
    """The wrong role, or somebody else's seat."""


class Stale(CeeloError):
    """The caller asked to act on a version that is no longer the latest."""


class NotFound(CeeloError):
    def __init__(self, what: str, id: str = "") -> None:
        super().__init__("not_found", f"There is no {what}{id and ' with the id '}{id}.")


class Invalid(CeeloError):
    """One field is at fault."""

    def __init__(self, field: str, problem: str, code: str = "invalid") -> None:
        super().__init__(code, f"{field}: {problem}", errors={field: [problem]})


class TooMany(CeeloError):
    """Past an allowance, for now."""

    def __init__(self, detail: str, wait_seconds: int) -> None:
        super().__init__("rate_limited", detail, retry_after=wait_seconds)


class Unavailable(CeeloError):
    """The store cannot serve this now. The same request may work later."""


class Damaged(CeeloError):
    """The log, or a proof about it, fails a check."""

    def __init__(self, detail: str) -> None:
        super().__init__("log_damaged", detail)


class Unusable(CeeloError):
    """A file, folder, key or option that cannot be used as given."""

    def __init__(self, detail: str) -> None:
        super().__init__("unusable", detail)


class TooNew(Unusable):
    def __init__(self, what: str) -> None:
        super().__init__(f"This version of Ceelo is too old to read {what}. Upgrade it.")
