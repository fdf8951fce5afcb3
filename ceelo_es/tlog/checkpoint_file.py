"""Reads a checkpoint that has been through an editor or a shell."""

from pathlib import Path

from ceelo_es import text_files
from ceelo_es.errors import Unusable
from ceelo_es.tlog import file_kinds
from ceelo_es.tlog.notes import SIGNATURE_LINE, Checkpoint


def read_checkpoint(path: Path) -> Checkpoint:
    return parse_checkpoint_file(path, text_files.read_start(path))


def parse_checkpoint_file(path: Path, text: str) -> Checkpoint:
    try:
        return parse_saved_checkpoint(text)
    except Unusable as error:
        if (kind := file_kinds.identify(text)) not in (None, file_kinds.CHECKPOINT):
            raise Unusable(f"{path} is {kind}. A checkpoint is needed here.") from None
        raise Unusable(f"{path}: {error.detail}") from None


def parse_saved_checkpoint(text: str) -> Checkpoint:
    """Parses a checkpoint, whatever its line endings and the space around its lines.

    A garbled signature line is refused here. If it were skipped, the signature would seem to be
    missing, and an honest log would fail its check.
    """
    note = "\n".join(line.strip() for line in text.strip().splitlines())
    body, separator, signatures = note.rpartition("\n\n")
    has_body = separator and body.count("\n") >= 2
    if has_body and not all(map(SIGNATURE_LINE.fullmatch, signatures.split("\n"))):
        raise Unusable(
            "Not a checkpoint: each signature line must be an em dash (U+2014), a name and base64. "
            "A shell or an editor may have changed the file's encoding or wrapped its lines. "
            "Fetch it again with `curl -o FILE`."
        )
    return Checkpoint.parse(note + "\n")
