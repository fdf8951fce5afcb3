"""Strict marshmallow fields for requests. They never round, guess or silently drop a value."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from marshmallow import Schema, ValidationError, fields, validate

from ceelo_es import limits
from ceelo_es.domain.ledger.accounts import HOUSE
from ceelo_es.domain.times import DAY, datetime_to_micros, from_micros

UUID = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
is_id = re.compile(UUID).fullmatch
_DATE_OR_TIME = re.compile(
    r"(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?)(Z|[-+ ]\d\d(?::?[0-5]\d)?))?",
    re.ASCII | re.IGNORECASE,
)
# An offset can put a time just outside the years 1 to 9999, where it has no date in UTC.
_EARLIEST = datetime_to_micros(datetime.min.replace(tzinfo=UTC))
_LATEST = datetime_to_micros(datetime.max.replace(tzinfo=UTC))
# The Unicode categories of control characters, surrogates, and line and paragraph separators.
_FORBIDDEN_CATEGORIES = ("Cc", "Cs", "Zl", "Zp")


def _with_metadata(description: str, options: dict[str, Any], **keywords: object) -> dict[str, Any]:
    """Returns a field's keyword arguments, with those that only OpenAPI reads under `metadata`."""
    keywords |= {name: options.pop(name) for name in ("example", "undocumented") if name in options}
    return {"metadata": {"description": description, **keywords}, **options}


class Integer(fields.Integer):
    """A JSON integer in a range. It refuses "1", 1.5 and true. The body parser reads 1.0 as 1."""

    def __init__(self, minimum: int, maximum: int, description: str, **options: Any) -> None:
        error = f"Must be a whole number from {minimum:,} to {maximum:,}."
        super().__init__(
            strict=True,
            validate=validate.Range(minimum, maximum, error=error),
            error_messages={"invalid": error},
            **_with_metadata(description, options),
        )


class QueryInteger(Integer):
    """An integer in a range, written in ASCII digits in a query string."""

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> int:
        if not re.fullmatch(r"-?[0-9]{1,19}", value):
            raise self.make_error("invalid")
        return int(value)


class Boolean(fields.Boolean):
    """A JSON boolean. It refuses the numbers and strings that marshmallow would accept."""

    def __init__(self, description: str, **options: Any) -> None:
        super().__init__(**_with_metadata(description, options))

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> bool:
        if not isinstance(value, bool):
            raise ValidationError("Must be true or false.")
        return value


class QueryBoolean(Boolean):
    """A boolean in a query string, written as true, false, 1 or 0."""

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> bool:
        parsed = {"true": True, "1": True, "false": False, "0": False}.get(value.lower())
        return super()._deserialize(parsed, *args, **kwargs)


class Choice(fields.String):
    def __init__(self, choices: Iterable[str], description: str, **options: Any) -> None:
        one_of = validate.OneOf(list(choices), error="Must be one of: {choices}.")
        super().__init__(validate=one_of, **_with_metadata(description, options))


class Pattern(fields.String):
    """A string that a regular expression must match in full."""

    def __init__(self, pattern: str, error: str, description: str, **options: Any) -> None:
        super().__init__(**_with_metadata(description, options, pattern=f"^(?:{pattern})$"))
        self._pattern, self._error = re.compile(pattern), error

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> str:
        if not isinstance(value, str) or not self._pattern.fullmatch(value):
            raise ValidationError(self._error)
        return value


class Id(Pattern):
    """An id, or a name that contains ids, such as an account's. It loads in lower case."""

    def __init__(
        self,
        description: str,
        pattern: str = UUID,
        error: str = "Must be an id (a UUID).",
        **options: Any,
    ) -> None:
        super().__init__(pattern, error, description, **options)

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> str:
        return super()._deserialize(value, *args, **kwargs).lower()


class IdList(fields.List[str]):
    """A list of ids, which loads as a tuple."""

    def __init__(self, max_items: int, description: str) -> None:
        super().__init__(
            Id("A player's id."), **_with_metadata(description, {}, maxItems=max_items)
        )
        self._max_items = max_items

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(value, list) and len(value) <= self._max_items:
            with suppress(ValidationError):
                return tuple(super()._deserialize(value, *args, **kwargs))
        raise ValidationError(f"Must be a list of at most {self._max_items} ids (UUIDs).")


class NestedObject(fields.Nested):
    """An object of strings inside a body, which loads as `factory(**members)`.

    An error in any member is reported on this field, because a problem's `errors` are not nested.
    """

    def __init__(
        self, schema: type[Schema], factory: Callable[..., object], description: str
    ) -> None:
        super().__init__(schema, **_with_metadata(description, {}))
        self._factory = factory

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            return self._factory(**super()._deserialize(value, *args, **kwargs))
        except ValidationError:
            members = ", ".join(self.schema.fields)
            raise ValidationError(f"Must be an object with only these texts: {members}.") from None


class NestedValues(fields.Nested):
    """An object inside a body, which loads as a dict. Its members' errors are reported on it."""

    def __init__(self, schema: type[Schema], description: str) -> None:
        super().__init__(schema, **_with_metadata(description, {}))

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        known = self.schema.fields
        if not isinstance(value, dict) or value.keys() - known.keys():
            raise ValidationError(f"Must be an object with any of: {', '.join(known)}.")
        try:
            return self.schema.load({key: it for key, it in value.items() if it is not None})
        except ValidationError as error:
            problems = error.messages_dict.items()
            raise ValidationError([f"{key}: {' '.join(it)}" for key, it in problems]) from None


def player_or_house(description: str, **options: Any) -> Id:
    return Id(description, f"{HOUSE}|{UUID}", "Must be a player's id, or house.", **options)


def amount(description: str, minimum: int = 1, **options: Any) -> Integer:
    return Integer(minimum, limits.AMOUNT, description, **options)


class Text(fields.String):
    """Text that a user wrote. It has no control characters, and is not blank if it is required."""

    def __init__(
        self, max_length: int, description: str, *, multiline: bool = False, **options: Any
    ) -> None:
        length = validate.Length(max=max_length, error="Must be at most {max:,} characters.")
        keywords = {"minLength": 1} if options.get("required") else {}
        super().__init__(validate=length, **_with_metadata(description, options, **keywords))
        self._allowed_controls = "\n\r\t" if multiline else ""

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> str:
        text: str = super()._deserialize(value, *args, **kwargs)
        if self.required and not text.strip():
            raise ValidationError("Must not be blank.")
        if text.isprintable():
            return text
        for character in set(text) - set(self._allowed_controls):
            if unicodedata.category(character) in _FORBIDDEN_CATEGORIES:
                kind = "text" if self._allowed_controls else "one line of text"
                raise ValidationError(f"Must be {kind}, without U+{ord(character):04X}.")
        return text


class Timestamp(fields.String):
    """A time or a date, which loads as microseconds since the epoch.

    A date means the start of that day in UTC, or its last microsecond with `end_of_day`. A time
    outside the years 1 to 9999 loads as the nearest one inside them, which selects the same events.
    """

    def __init__(
        self, description: str, *, end_of_day: bool = False, required: bool = False
    ) -> None:
        description += (
            " Give an RFC 3339 time with its offset, or a date. A date means the "
            f"{'end' if end_of_day else 'start'} of that day in UTC."
        )
        super().__init__(required=required, metadata={"description": description})
        self._end_of_day = end_of_day

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        return min(max(self._parse(value), _EARLIEST), _LATEST)

    def _parse(self, value: object) -> int:
        if isinstance(value, str) and (parts := _DATE_OR_TIME.fullmatch(value)):
            date, time, zone = parts.groups()
            # An unescaped + in a query string arrives as a space.
            offset = (zone or "Z").upper().replace(" ", "+")
            with suppress(ValueError):
                parsed = datetime.fromisoformat(f"{date}T{time or '00:00'}{offset}")
                micros = datetime_to_micros(parsed)
                return micros + DAY - 1 if self._end_of_day and not time else micros
        raise ValidationError(
            "Must be a UTC date like 2026-12-25, or a time with its zone like "
            "2026-12-25T20:00:00Z or 2026-12-25T15:00:00-05:00."
        )


class TimestampText(Timestamp):
    """A time or a date, which loads as the UTC text that events store."""

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> str:
        if not _EARLIEST <= (micros := self._parse(value)) <= _LATEST:
            raise ValidationError("Must be in the years 1 to 9999, in UTC.")
        return from_micros(micros)


def check_period(values: dict[str, Any]) -> None:
    """Refuses a period whose `until` is before its `since`."""
    if "since" in values and "until" in values and values["until"] < values["since"]:
        raise ValidationError(
            "Must not be before `since`, as in since=2026-12-01&until=2026-12-25.", "until"
        )
