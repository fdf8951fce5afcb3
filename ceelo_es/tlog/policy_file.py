"""Reads a policy file (C2SP tlog-policy)."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from ceelo_es import limits, text_files
from ceelo_es.errors import Unusable
from ceelo_es.tlog.cosignatures import WitnessKey
from ceelo_es.tlog.notes import NoteKey, VerifierKey, kind_of_key
from ceelo_es.tlog.policy import NO_QUORUM, Policy, Witness, WitnessGroup

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
_SYNTAX = {
    "log": "log KEY [URL]",
    "witness": "witness NAME KEY [URL]",
    "group": "group NAME all|any|NUMBER MEMBER...",
    "quorum": "quorum NAME",
}
_KEY_KINDS = {
    VerifierKey.kind: "an Ed25519 log key",
    b"\x02": "an ECDSA key",
    WitnessKey.kind: "an Ed25519 cosignature key",
    b"\x05": "an RFC 6962 key",
    b"\x06": "an ML-DSA-44 key",
}

K = TypeVar("K", bound=NoteKey)


def resolve_policy(key: str | None, file: str | Path | None) -> Policy:
    """Returns the policy that a key, a policy file or both together describe."""
    if key is None and file is None:
        raise Unusable("Give the log's key with --key, or a policy with --policy.")
    policy = Policy() if file is None else read_policy(Path(file))
    if key is None:
        if not policy.logs:
            raise Unusable(f"{file} names no log. Add a line `log KEY`, or give --key as well.")
        return policy
    if re.search(r"^\s*quorum\s", key, re.MULTILINE):
        raise Unusable("That is a policy, not a key. Give it with --policy.")
    verifier = VerifierKey.parse(key)
    if policy.logs and verifier not in policy.logs:
        raise Unusable(f"--key is not the key of any log that {file} names.")
    return replace(policy, logs=(verifier,))


def read_policy(path: Path) -> Policy:
    parser = _Parser()
    for number, line in enumerate(_read_lines(path), 1):
        try:
            parser.parse_line(line)
        except Unusable as error:
            raise Unusable(f"{path}, line {number}: {error.detail}") from None
    if parser.quorum is None:
        raise Unusable(f"{path} is not a complete policy: it has no line `quorum NAME`.")
    return Policy(tuple(parser.logs), tuple(parser.witnesses), parser.groups, parser.quorum)


def _read_lines(path: Path) -> list[str]:
    # The specification allows any bytes in a comment, so invalid UTF-8 is not an error here.
    chunks = text_files.read_chunks(path, errors="surrogateescape")
    text = text_files.join_start(chunks, limits.POLICY_BYTES + 1)
    if len(text) > limits.POLICY_BYTES:
        raise Unusable(
            f"{path} is too large: a policy may have at most {limits.POLICY_BYTES:,} bytes."
        )
    return re.split(r"\r\n?|\n", text)


class _Parser:
    def __init__(self) -> None:
        self.logs: list[VerifierKey] = []
        self.witnesses: list[Witness] = []
        self.groups: dict[str, WitnessGroup] = {}
        self.quorum: str | None = None
        self._names: set[str] = set()
        self._members: set[str] = set()

    def parse_line(self, line: str) -> None:
        if control := _CONTROL.search(line):
            raise Unusable(f"The line contains the control character U+{ord(control[0]):04X}.")
        match re.findall(r"[^ \t]+", line):
            case []:
                pass
            case [first, *_] if first.startswith("#"):
                pass
            case ["log", key] | ["log", key, _]:
                self.logs.append(_parse_key(VerifierKey, key, "The log", self.logs))
            case ["witness", name, key, *url] if len(url) <= 1 and "://" not in key:
                earlier = [witness.key for witness in self.witnesses]
                parsed = _parse_key(WitnessKey, key, f"The witness {name!r}", earlier)
                self.witnesses.append(Witness(self._define_name(name), parsed, *url))
            case ["group", name, threshold, *members] if members:
                group = WitnessGroup(
                    _parse_threshold(threshold, len(members)), tuple(map(self._add_member, members))
                )
                self.groups[self._define_name(name)] = group
            case ["quorum", name]:
                if self.quorum is not None:
                    raise Unusable("This is a second quorum line, and a policy may have only one.")
                self.quorum = name if name == NO_QUORUM else self._require_defined(name)
            case [first, *_] if first in _SYNTAX:
                raise Unusable(
                    f"The line must have the form `{_SYNTAX[first]}`. A comment needs a line of "
                    "its own."
                )
            case [first, *_]:
                raise Unusable(
                    f"The line begins with {first[:40]!r}, not one of: {', '.join(_SYNTAX)}."
                )
        if max(len(self.logs), len(self.witnesses), len(self.groups)) > limits.POLICY_ENTRIES:
            raise Unusable(
                f"A policy has at most {limits.POLICY_ENTRIES} each of logs, witnesses and groups."
            )

    def _define_name(self, name: str) -> str:
        if name == NO_QUORUM or name in self._names:
            raise Unusable(f"The name {name!r} is taken.")
        self._names.add(name)
        return name

    def _require_defined(self, name: str) -> str:
        if name not in self._names:
            raise Unusable(f"No earlier line has a witness or a group called {name!r}.")
        return name

    def _add_member(self, name: str) -> str:
        if self._require_defined(name) in self._members:
            raise Unusable(f"{name!r} is a member twice, so it would count twice.")
        self._members.add(name)
        return name


def _parse_threshold(word: str, members: int) -> int:
    words = {"any": 1, "all": members}
    threshold = int(word) if re.fullmatch("[0-9]{1,9}", word) else words.get(word, 0)
    if not 1 <= threshold <= members:
        raise Unusable(f"This group needs all, any or a number from 1 to {members}, not {word!r}.")
    return threshold


def _parse_key(wanted: type[K], text: str, owner: str, earlier: Sequence[K]) -> K:
    """Parses a key of the wanted kind that is not among `earlier`. `owner` starts each error."""
    key, kind = wanted.read(text), kind_of_key(text)
    if key is None and kind not in (None, wanted.kind):
        assert kind
        found = _KEY_KINDS.get(kind, f"a key of type 0x{kind.hex()}")
        raise Unusable(
            f"{owner} has {found}. Ceelo accepts only {_KEY_KINDS[wanted.kind]} there (type "
            f"0x{wanted.kind.hex()})."
        )
    if key is None and re.fullmatch("[0-9a-fA-F]{64}", text):
        raise Unusable(
            f"{owner} has a key in hexadecimal, so this looks like a Sigsum policy. Ceelo reads "
            "C2SP tlog-policy, in which a key is name+id+key. Ask the key's owner for that form."
        )
    if key is None:
        raise Unusable(
            f"{owner} has a malformed key: it must be name+id+key, exactly as it was published."
        )
    if any(key.public == other.public for other in earlier):
        raise Unusable(f"{owner} has the same key as an earlier one.")
    return key
