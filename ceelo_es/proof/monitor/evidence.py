"""What the monitor saves when a server fails it, for anyone to check with no server."""

import shlex
from collections.abc import Callable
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
_KEPT_FILE, _SERVED_FILE, _EXPORT_FILE = "kept.checkpoint", "served.checkpoint", "served.jsonl"
_DRAFT = ".draft"
_MOST_SUSPICIONS = 100

WriteExport = Callable[[IO[bytes]], None]


# Each gives its folder. Of what convinces anyone, the first is enough.


def save_fork(state: Path, kept: Checkpoint, served: Checkpoint, proof: Proof | None) -> Path:
    return _save(state / FOLDER / f"fork-{kept.size}", kept, served, proof)


def save_events(
    state: Path, kept: Checkpoint | None, served: Checkpoint, write: WriteExport
) -> Path:
    return _save(state / FOLDER / f"events-{kept.size if kept else 0}", kept, served, None, write)


def save_suspicion(
    state: Path, kind: str, kept: Checkpoint | None, served: Checkpoint, proof: Proof | None
) -> Path | None:
    """Any one may prove a fork beside somebody else's file, so each is saved if there is room."""
    name = f"{kind}-{kept.size if kept else 0}-{served.size}-{served.root[:4].hex()}"
    folder = state / FOLDER / name
    if not folder.exists() and len(_saved(state)) >= _MOST_SUSPICIONS:
        return None
    return _save(folder, kept, served, proof)


def _save(
    folder: Path,
    kept: Checkpoint | None,
    served: Checkpoint,
    proof: Proof | None,
    write_export: WriteExport | None = None,
) -> Path:
    if folder.exists():
        return folder
    draft = folder.with_name(_DRAFT)
    draft.mkdir(parents=True, exist_ok=True)
    for left_by_a_kill in draft.iterdir():
        left_by_a_kill.unlink()
    atomic_files.write_text(draft / _SERVED_FILE, served.text)
    if kept:
        atomic_files.write_text(draft / _KEPT_FILE, kept.text)
    if proof:
        atomic_files.write_text(draft / PROOF_FILE, _as_text(proof))
    if write_export:
        with atomic_files.replacing(draft / _EXPORT_FILE) as file:
            write_export(file)
    return draft.rename(folder)


def kinds_saved(state: Path) -> list[str]:
    return sorted({name.partition("-")[0] for name in _saved(state)})


def _saved(state: Path) -> list[str]:
    return [it.name for it in (state / FOLDER).glob("[!.]*")]


def compare_command(folder: Path, key: object) -> str:
    paths = [str(folder / name) for name in (_KEPT_FILE, _SERVED_FILE)]
    return shlex.join(["ceelo", "compare", *paths, "--key", str(key)])


def verify_command(folder: Path, key: object) -> str:
    kept = ["--checkpoint", str(folder / _KEPT_FILE)] if (folder / _KEPT_FILE).exists() else []
    return shlex.join(["ceelo", "verify", str(folder / _EXPORT_FILE), *kept, "--key", str(key)])


def try_to_write_proof(path: Path, proof: Proof) -> str:
    """Tells how it went, since a verdict must not be lost to a wrong path."""
    try:
        with path.open("x") as file:
            file.write(_as_text(proof))
    except OSError as error:
        return f"Its proof could not be saved in {path}: {error.strerror}."
    return f"Its proof is in {path}, for --proof."


def read_proof(path: Path) -> Proof:
    values = json_stream.read_values(path, text_files.read_chunks(path))
    return formats.convert(next(values, None), Proof, f"{path} is not a proof")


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
