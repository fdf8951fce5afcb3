"""Strict fields: nothing is rounded, guessed or quietly dropped."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from typing import Any

from marshmallow import Schema, ValidationError, fields, validate

from ceelo_es import limits
from ceelo_es.domain.ledger.accounts import HOUSE
from ceelo_es.domain.times import DAY, datetime_to_micros, from_micros

UUID = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
is_id = re.compile(UUID).fullmatch
_MOMENT = re.compile(
    r"(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?)(Z|[-+ ]\d\d(?::?[0-5]\d)?))?",
    re.ASCII | re.IGNORECASE,
)


def _documented(about: str, options: dict[str, Any], **schema: object) -> dict[str, Any]:
    schema |= {name: options.pop(name) for name in ("example", "undocumented") if name in options}
    return {"metadata": {"description": about, **schema}, **options}


class Whole(fields.Integer):
    """A JSON integer in a range. "1", 1.5 and true are not one. The parser reads 1.0 as 1."""

    def __init__(self, least: int, most: int, about: str, **options: Any) -> None:
        problem = f"Must be a whole number from {least} to {most}."
        super().__init__(
            strict=True,
            validate=validate.Range(least, most, error=problem),
            error_messages={"invalid": problem},
            **_documented(about, options),
        )


class Digits(Whole):
    """The same in a query."""

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> int:
        if not re.fullmatch(r"-?[0-9]{1,19}", value):
            raise self.make_error("invalid")
        return int(value)


class Flag(fields.Boolean):
    def __init__(self, about: str, *, in_query: bool = False, **options: Any) -> None:
        super().__init__(**_documented(about, options))
        self._in_query = in_query

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> bool:
        if self._in_query:
            value = {"true": True, "1": True, "false": False, "0": False}.get(value.lower())
        if not isinstance(value, bool):
            raise ValidationError("Must be true or false.")
        return value


class Choice(fields.String):
    def __init__(self, choices: Iterable[str], about: str, **options: Any) -> None:
        one_of = validate.OneOf(list(choices), error="Must be one of: {choices}.")
        super().__init__(validate=one_of, **_documented(about, options))


class Pattern(fields.String):
    def __init__(self, pattern: str, problem: str, about: str, **options: Any) -> None:
        super().__init__(**_documented(about, options, pattern=f"^(?:{pattern})$"))
        self._pattern, self._problem = re.compile(pattern), problem

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> str:
        if not isinstance(value, str) or not self._pattern.fullmatch(value):
            raise ValidationError(self._problem)
        return value


class Id(Pattern):
    """Ids are read in either case, alone or inside an account's name."""

    def __init__(
        self, about: str, pattern: str = UUID, problem: str = "Must be an id (a UUID).", **more: Any
    ) -> None:
        super().__init__(pattern, problem, about, **more)

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> str:
        return super()._deserialize(value, *args, **kwargs).lower()


class Ids(fields.List[str]):
    """Loads as a tuple."""

    def __init__(self, most: int, about: str) -> None:
        super().__init__(Id("An id."), **_documented(about, {}, maxItems=most))
        self._most = most

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(value, list) and len(value) <= self._most:
            with suppress(ValidationError):
                return tuple(super()._deserialize(value, *args, **kwargs))
        raise ValidationError(f"Must be a list of at most {self._most} ids (UUIDs).")


class Part(fields.Nested):
    """An object inside a body. It loads as `kind`, and its faults are told as its own."""

    def __init__(self, schema: type[Schema], kind: Callable[..., object], about: str) -> None:
        super().__init__(schema, **_documented(about, {}))
        self._kind = kind

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            return self._kind(**super()._deserialize(value, *args, **kwargs))
        except ValidationError:
            members = ", ".join(self.schema.fields)
            raise ValidationError(f"Must be an object with only these texts: {members}.") from None


def party(about: str, **options: Any) -> Id:
    return Id(about, f"{HOUSE}|{UUID}", "Must be a player's id, or house.", **options)


def amount(about: str, least: int = 1, **options: Any) -> Whole:
    return Whole(least, limits.AMOUNT, about, **options)


class Text(fields.String):
    def __init__(self, most: int, about: str, *, lines: bool = False, **options: Any) -> None:
        length = validate.Length(max=most, error="Must be at most {max} characters.")
        least = {"minLength": 1} if options.get("required") else {}
        super().__init__(validate=length, **_documented(about, options, **least))
        self._allowed = "\n\r\t" if lines else ""

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> str:
        text: str = super()._deserialize(value, *args, **kwargs)
        if self.required and not text.strip():
            raise ValidationError("Must not be blank.")
        for character in () if text.isprintable() else set(text) - set(self._allowed):
            if unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp"):
                kind = "text" if self._allowed else "one line of text"
                raise ValidationError(f"Must be {kind}, without U+{ord(character):04X}.")
        return text


class Moment(fields.String):
    """Loads as microseconds. A bare date is that UTC day's start, or with `day_end` its end."""

    def __init__(self, about: str, *, day_end: bool = False) -> None:
        about += " An RFC 3339 time with its offset, or a UTC date."
        super().__init__(metadata={"description": about})
        self._day_end = day_end

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            if isinstance(value, str) and (parts := _MOMENT.fullmatch(value)):
                date, time, zone = parts.groups()
                # An unescaped + in a query arrives as a space.
                offset = (zone or "Z").upper().replace(" ", "+")
                micros = datetime_to_micros(
                    datetime.fromisoformat(f"{date}T{time or '00:00'}{offset}")
                )
                return micros + (DAY - 1 if self._day_end and not time else 0)
        except ValueError:
            pass
        raise ValidationError(
            "Must be a UTC date like 2026-12-25, or a time with its zone like "
            "2026-12-25T20:00:00Z or 2026-12-25T15:00:00-05:00."
        )


class Time(Moment):
    """The same, loaded as the text that an event holds."""

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> str:
        try:
            return from_micros(super()._deserialize(value, *args, **kwargs))
        except OverflowError:
            raise ValidationError("Must be in the years 1 to 9999, in UTC.") from None


def check_period(given: dict[str, Any]) -> None:
    if "since" in given and given.get("until", given["since"]) < given["since"]:
        raise ValidationError(
            "Must not be before `since`, as in since=2026-12-01&until=2026-12-25.", "until"
        )
