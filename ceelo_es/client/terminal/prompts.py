"""Saying and asking."""

import unicodedata

import click


def say(line: str, bold: bool = False) -> None:
    """Most lines are the server's words, which must not be able to steer the terminal."""
    click.secho("".join(it for it in line if unicodedata.category(it) != "Cc"), bold=bold)


def ask_to_roll(prompt: str) -> None:
    click.prompt(f"{prompt} Press Enter", default="", show_default=False, prompt_suffix=". ")


def ask_for_amount(prompt: str, least: int, most: int, usual: int) -> int:
    amount: int = click.prompt(prompt, default=usual, type=click.IntRange(least, most))
    return amount
