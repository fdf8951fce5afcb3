"""Where evidence is read from, and who will read it."""

from dataclasses import dataclass

from ceelo_es.application.reader import Reader
from projections.engine.runner import ProjectionRunner


@dataclass(frozen=True)
class EvidenceContext:
    projections: ProjectionRunner
    reader: Reader
    base_url: str  # The server's public address, for links to replays.
    is_staff: bool

    def replay_url(self, match: str) -> str:
        return f"{self.base_url}/matches/{match}/replay"
