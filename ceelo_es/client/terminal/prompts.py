"""Terminal output and prompts."""

import unicodedata

import click


def say(line: str, bold: bool = False) -> None:
    """Prints a line without control characters, so that a server cannot control the terminal."""
    click.secho("".join(char for char in line if unicodedata.category(char) != "Cc"), bold=bold)


def ask_to_roll(prompt: str) -> None:
    click.prompt(f"{prompt} Press Enter", default="", show_default=False, prompt_suffix=". ")


def ask_for_amount(prompt: str, minimum: int, maximum: int, default: int) -> int:
    amount: int = click.prompt(prompt, default=default, type=click.IntRange(minimum, maximum))
    return amount
