"""The reference pages that end with a generated part. The text above it is written by hand."""

from collections.abc import Callable, Iterable
from pathlib import Path

from docs.generator import cli, errors, events, limits, metrics, options, routes, warehouse

REFERENCE = Path(__file__).parent.parent / "reference"
MARKER = "<!-- `make reference` generates the rest of this page from the code. -->"

# Each generator yields blocks of Markdown.
GENERATORS: dict[str, Callable[[], Iterable[str]]] = {
    "cli.md": cli.generate,
    "errors.md": errors.generate,
    "events.md": events.generate,
    "limits.md": limits.generate,
    "monitoring.md": metrics.generate,
    "options.md": options.generate,
    "routes.md": routes.generate,
    "warehouse.md": warehouse.generate,
}


def up_to_date_text(name: str) -> str:
    """Returns what the page should contain."""
    introduction, _ = (REFERENCE / name).read_text(encoding="utf-8").split(MARKER)
    blocks = [block for block in GENERATORS[name]() if block]  # A table with no rows is empty.
    return introduction + "\n\n".join([MARKER, *blocks]) + "\n"
