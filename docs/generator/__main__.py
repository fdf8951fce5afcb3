"""Rewrites the generated reference pages, modules of the Python client and JavaScript types."""

from pathlib import Path

from docs.generator.client_types import CLIENT, MODULES, up_to_date_source
from docs.generator.javascript_types import PACKAGE, write_api_types, write_declarations
from docs.generator.pages import GENERATORS, REFERENCE, up_to_date_text


def _update(file: Path, text: str) -> None:
    if text != file.read_text(encoding="utf-8"):
        file.write_text(text, encoding="utf-8")
        print(f"Updated {file.relative_to(Path(__file__).parents[2])}")


for name in GENERATORS:
    _update(REFERENCE / name, up_to_date_text(name))
for name in MODULES:
    _update(CLIENT / name, up_to_date_source(name))
write_api_types(PACKAGE / "api/openapi.d.ts")
write_declarations(PACKAGE / "types")
