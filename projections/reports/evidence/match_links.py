"""A short record of one match, with a link to its replay, for evidence that lists several."""

from ceelo_es.domain.games.phrases import listed
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.players.quoting import quoted
from ceelo_es.domain.times import to_the_second
from projections.queries import Record
from projections.reports.evidence.context import EvidenceContext


def match_link(context: EvidenceContext, match: Match, players: list[str]) -> Record:
    """`winners` and `left` have only those of `players` who won or walked out."""
    names = context.reader.names(players)
    seats = [(number, seat) for number, seat in enumerate(match.seats) if seat.player in players]
    return {
        "id": match.id,
        "ended": match.ended,
        "players": players,
        "names": [names[player] for player in players],
        "winners": [seat.player for number, seat in seats if number in match.winners],
        "left": [seat.player for _, seat in seats if seat.left],
        "replay": context.replay_url(match.id),
    }


def link_line(link: Record, for_leaving: str = "walked out") -> str:
    names = dict(zip(link["players"], map(quoted, link["names"]), strict=True))
    parts = [to_the_second(link["ended"]) if link["ended"] else "Not finished.", link["replay"]]
    for field, verb in (("winners", "won"), ("left", for_leaving)):
        if link[field]:
            parts.append(f"{listed([names[player] for player in link[field]])} {verb}.")
    return "  " + "  ".join(parts)
