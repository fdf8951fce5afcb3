"""The files that the monitor saves when a server fails a check, for others to verify offline.

Each `save_` function returns the folder that it wrote. An existing folder is never overwritten,
because the first proof of a fault is enough.
"""

import json
import shlex
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO

import msgspec

from ceelo_es import atomic_files, text_files
from ceelo_es.errors import Unusable
from ceelo_es.proof import formats, json_stream
from ceelo_es.tlog.consistency import Proof
from ceelo_es.tlog.notes import Checkpoint

FOLDER = "evidence"
PROOF_FILE = "proof.json"
HANDOVERS_FILE = "handovers.json"
_SAVED_FILE, _SERVED_FILE, _EXPORT_FILE = "kept.checkpoint", "served.checkpoint", "served.jsonl"
_DRAFT = ".draft"
_MAX_SUSPICIONS = 100

WriteExport = Callable[[IO[bytes]], None]


def save_fork(state: Path, saved: Checkpoint, served: Checkpoint, proof: Proof | None) -> Path:
    return _save(state / FOLDER / f"fork-{saved.size}", saved, served, proof)


def save_events(
    state: Path, saved: Checkpoint | None, served: Checkpoint, write: WriteExport
) -> Path:
    return _save(
        state / FOLDER / f"events-{saved.size if saved else 0}", saved, served, None, write
    )


def save_suspicion(
    state: Path, kind: str, saved: Checkpoint | None, served: Checkpoint, proof: Proof | None
) -> Path | None:
    """Saves a failure that is no proof by itself. Returns None if the folder is full.

    Each one is saved, since any of them may prove a fork together with somebody else's file.
    """
    name = f"{kind}-{saved.size if saved else 0}-{served.size}-{served.root[:4].hex()}"
    folder = state / FOLDER / name
    if not folder.exists() and len(_folder_names(state)) >= _MAX_SUSPICIONS:
        return None
    return _save(folder, saved, served, proof)


def _save(
    folder: Path,
    saved: Checkpoint | None,
    served: Checkpoint,
    proof: Proof | None,
    write_export: WriteExport | None = None,
) -> Path:
    """Writes the files to a draft folder and renames it, so that evidence is never incomplete."""
    if folder.exists():
        return folder
    draft = folder.with_name(_DRAFT)
    draft.mkdir(parents=True, exist_ok=True)
    for leftover in draft.iterdir():
        leftover.unlink()
    atomic_files.write_text(draft / _SERVED_FILE, served.text)
    if saved:
        atomic_files.write_text(draft / _SAVED_FILE, saved.text)
    if proof:
        atomic_files.write_text(draft / PROOF_FILE, _as_text(proof))
    # The two checkpoints may be signed by two keys of the log.
    if handovers := handovers_beside(folder.parent):
        write_handovers(draft / HANDOVERS_FILE, handovers)
    if write_export:
        with atomic_files.replacing(draft / _EXPORT_FILE) as file:
            write_export(file)
    atomic_files.rename(draft, folder)
    return folder


def kinds_saved(state: Path) -> list[str]:
    return sorted({name.partition("-")[0] for name in _folder_names(state)})


def _folder_names(state: Path) -> list[str]:
    return [folder.name for folder in (state / FOLDER).glob("[!.]*")]


def compare_command(folder: Path, key: object) -> str:
    paths = [str(folder / name) for name in (_SAVED_FILE, _SERVED_FILE)]
    return shlex.join(["ceelo", "compare", *paths, "--key", str(key)])


def verify_command(folder: Path, key: object) -> str:
    saved = ["--checkpoint", str(folder / _SAVED_FILE)] if (folder / _SAVED_FILE).exists() else []
    return shlex.join(["ceelo", "verify", str(folder / _EXPORT_FILE), *saved, "--key", str(key)])


def try_to_write_proof(path: Path, proof: Proof) -> str:
    """Returns a sentence about the outcome. A bad path must not raise and hide the verdict."""
    try:
        with path.open("x") as file:
            file.write(_as_text(proof))
    except OSError as error:
        return f"The consistency proof could not be saved in {path}: {error.strerror}."
    return f"The consistency proof is saved in {path}. Give it with --proof to repeat this check."


def read_proof(path: Path) -> Proof:
    values = json_stream.read_values(path, text_files.read_chunks(path))
    return formats.convert(next(values, None), Proof, f"{path} is not a proof of consistency")


def proof_beside(*paths: Path) -> Proof | None:
    """Returns the first readable proof.json next to the files. A proof is verified before use."""
    for path in paths:
        try:
            return read_proof(path.parent / PROOF_FILE)
        except Unusable:
            continue
    return None


def write_handovers(path: Path, notes: list[str]) -> None:
    atomic_files.write_text(path, json.dumps(notes) + "\n")


def handovers_beside(*paths: Path) -> list[str]:
    """Returns the notes of any handovers.json next to the files. Each is verified before use."""
    notes: list[str] = []
    for path in (it.parent / HANDOVERS_FILE for it in paths):
        with suppress(Unusable):
            values = json_stream.read_values(path, text_files.read_chunks(path))
            notes += formats.convert(next(values, None), list[str], f"{path} is damaged")
    return notes


def _as_text(proof: Proof) -> str:
    return msgspec.json.encode(proof).decode() + "\n"
