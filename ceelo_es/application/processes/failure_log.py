"""Logs the failures of work that is repeated, without repeating the same line."""

import logging
from collections.abc import Callable

from ceelo_es.errors import CeeloError

_log = logging.getLogger("ceelo")


class FailureLog:
    """A failure is logged when it begins, when its message changes, and when it ends."""

    def __init__(self) -> None:
        self._failures: dict[str, str] = {}

    def attempt(self, name: str, work: Callable[[], object]) -> None:
        try:
            work()
        except Exception as error:
            self.report(name, error)
        else:
            self.report(name, None)

    def report(self, name: str, error: Exception | None) -> None:
        if error is None:
            if self._failures.pop(name, None) is not None:
                _log.warning("%s has resumed", name)
            return
        is_expected = isinstance(error, CeeloError)
        message = f"{error} {getattr(error, 'extra', {}).get('cause', '')}".strip()
        if self._failures.get(name) != message:
            _log.error("%s has stopped: %s", name, message, exc_info=None if is_expected else error)
        self._failures[name] = message
