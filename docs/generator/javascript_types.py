"""The JavaScript client's TypeScript types, from the OpenAPI document and the client's JSDoc."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from api.app import BLUEPRINTS
from api.http import openapi

_ROOT = Path(__file__).parents[2]
_TOOLS = _ROOT / ".ci/pages"
_PROGRAMS = _TOOLS / "node_modules/.bin"
PACKAGE = _ROOT / "api/web/client"


def write_api_types(file: Path) -> None:
    document = openapi.document(BLUEPRINTS)
    for operations in document["paths"].values():
        for operation in operations.values():
            _drop_what_the_client_handles(operation)
    # The server offers only bets that it accepts, so an offer's `on` can be passed straight back.
    schemas = document["components"]["schemas"]
    schemas["Offer"]["properties"]["on"] = schemas["NewSideBet"]["properties"]["on"]
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "openapi.json")
        source.write_text(json.dumps(_without_unknown_fields(document)), encoding="utf-8")
        # Without the flag, a request's field that has a default would become required.
        _run("openapi-typescript", source, "--output", file, "--default-non-nullable=false")


def write_declarations(folder: Path) -> None:
    """Emits the declarations of the client's own code, which tsc also checks."""
    with tempfile.TemporaryDirectory() as emitted:
        _run("tsc", "--project", _TOOLS / "tsconfig.client.json", "--outDir", emitted)
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(emitted, folder)
        shutil.copymode(PACKAGE, folder)  # A temporary folder is private.


def _drop_what_the_client_handles(operation: dict[str, Any]) -> None:
    """Removes headers and error responses, which are the same for all routes."""
    operation["parameters"] = [it for it in operation["parameters"] if it["in"] != "header"]
    responses = operation["responses"].items()
    operation["responses"] = {status: it for status, it in responses if status.startswith("2")}


def _without_unknown_fields(node: Any) -> Any:
    """A response may gain fields, but a type that allowed any field would hide a misspelt one."""
    if isinstance(node, list):
        return [_without_unknown_fields(item) for item in node]
    if not isinstance(node, dict):
        return node
    return {
        key: _without_unknown_fields(value)
        for key, value in node.items()
        if not (key == "additionalProperties" and value is True and "properties" in node)
    }


def _run(program: str, *arguments: str | Path) -> None:
    ran = subprocess.run([_PROGRAMS / program, *arguments], capture_output=True, text=True)
    if ran.returncode:
        raise SystemExit(f"{program} failed:\n{ran.stdout}{ran.stderr}")
