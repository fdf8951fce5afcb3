"""Terminal output and prompts."""

import re
import sys
import unicodedata
from contextlib import suppress

import click

_GROUPED_DIGITS = re.compile(r"\d{1,3}(,\d{3})+")


def say(line: str, bold: bool = False) -> None:
    click.secho(_printable(line), bold=bold)


def _printable(text: str) -> str:
    """Removes control characters, so that a server cannot control the terminal."""
    return "".join(char for char in text if unicodedata.category(char) != "Cc")


def ask_to_roll(prompt: str) -> None:
    click.prompt(
        f"{_printable(prompt)} Press Enter", default="", show_default=False, prompt_suffix=". "
    )


def agrees_to(question: str) -> bool:
    """Asks a person at a terminal. A script has agreed already, by running the command."""
    return not sys.stdin.isatty() or click.confirm(question, default=True)


def ask_for_amount(prompt: str, minimum: int, maximum: int, default: int) -> int:
    """Asks until the answer is a whole number in the range, typed as 1000 or as 1,000."""

    def parse(typed: str) -> int:
        with suppress(ValueError):
            is_grouped = _GROUPED_DIGITS.fullmatch(typed.strip())
            amount = int(typed.replace(",", "") if is_grouped else typed)
            if minimum <= amount <= maximum:
                return amount
        raise click.UsageError(f"Type a whole number from {minimum:,} to {maximum:,}.")

    amount: int = click.prompt(_printable(prompt), default=f"{default:,}", value_proc=parse)
    return amount
