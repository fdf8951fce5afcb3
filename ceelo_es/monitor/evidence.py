"""What the monitor saves when a server fails it, for anyone to check with no server."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import IO

import msgspec

from ceelo_es.errors import Unusable
from ceelo_es.proof import files, formats
from ceelo_es.proof.consistency import Proof
from ceelo_es.proof.notes import Checkpoint
from ceelo_es.store import disk

FOLDER = "evidence"
PROOF_FILE = "proof.json"
_KEPT_FILE, _SERVED_FILE, _EXPORT_FILE = "kept.checkpoint", "served.checkpoint", "served.jsonl"
_DRAFT = ".draft"


def save(
    state: Path,
    kind: str,
    kept: Checkpoint | None,
    served: Checkpoint,
    proof: Proof | None = None,
    write_export: Callable[[IO[bytes]], None] | None = None,
) -> Path:
    """Gives its folder. Only the first of a kind is saved, however often the monitor is run."""
    folder = state / FOLDER / f"{kind}-{kept.size if kept else 0}"
    if folder.exists():
        return folder
    draft = folder.with_name(_DRAFT)
    draft.mkdir(parents=True, exist_ok=True)
    for left_by_a_kill in draft.iterdir():
        left_by_a_kill.unlink()
    disk.write_text(draft / _SERVED_FILE, served.text)
    if kept:
        disk.write_text(draft / _KEPT_FILE, kept.text)
    if proof:
        disk.write_text(draft / PROOF_FILE, _as_text(proof))
    if write_export:
        with disk.replacing(draft / _EXPORT_FILE) as file:
            write_export(file)
    return draft.rename(folder)


def saved(state: Path) -> list[str]:
    return sorted(it.name for it in (state / FOLDER).glob("[!.]*"))


def compare_command(folder: Path, key: object) -> str:
    paths = [str(folder / name) for name in (_KEPT_FILE, _SERVED_FILE)]
    return shlex.join(["ceelo", "compare", *paths, "--key", str(key)])


def verify_command(folder: Path, key: object) -> str:
    return shlex.join(["ceelo", "verify", str(folder / _EXPORT_FILE), "--key", str(key)])


def try_to_write_proof(path: Path, proof: Proof) -> str:
    """Tells how it went, since a verdict must not be lost to a wrong path."""
    try:
        with path.open("x") as file:
            file.write(_as_text(proof))
    except OSError as error:
        return f"Its proof could not be saved in {path}: {error.strerror}."
    return f"Its proof is in {path}, for --proof."


def read_proof(path: Path) -> Proof:
    return formats.shaped(next(files.json_values(path), None), Proof, f"{path} is not a proof")


def proof_beside(*paths: Path) -> Proof | None:
    """It needs no trust, so one that cannot be read is as none."""
    for path in paths:
        try:
            return read_proof(path.parent / PROOF_FILE)
        except Unusable:
            continue
    return None


def _as_text(proof: Proof) -> str:
    return msgspec.json.encode(proof).decode() + "\n"
