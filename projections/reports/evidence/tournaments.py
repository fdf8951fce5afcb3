"""The evidence on a tournament: the claimant's way through it, their fee and their prize."""

from ceelo_es import limits
from ceelo_es.application.replay import Replays
from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.players.quoting import all_quoted, quoted
from ceelo_es.domain.times import to_micros, to_the_second
from ceelo_es.domain.tournament import events as e
from ceelo_es.domain.tournament import narration
from ceelo_es.domain.tournament.state import Tournament
from projections.reports.evidence import deadlines
from projections.reports.evidence.context import EvidenceContext
from projections.reports.evidence.draft import Draft
from projections.reports.evidence.excerpt import Excerpt
from projections.reports.evidence.match_links import link_line, match_link
from projections.reports.evidence.text import paragraphs
from projections.reports.timeline.entry import SANCTION

# These events concern every entrant. Any other is left out unless it names the claimant.
_FOR_EVERYONE = (
    *(e.TournamentCreated, e.TournamentDrawn, e.StageBegan, e.PrizePaid, e.TournamentFinished),
    *(e.TournamentCancellationOrdered, e.TournamentCancelled),
)


def tournament_evidence(
    context: EvidenceContext, replays: Replays, claimant: str, id: str
) -> Draft:
    reader, store = context.reader, context.projections.store
    tournament = reader.load_for_view(Tournament, id)
    title = quoted(tournament.title or "(erased)")
    events = [it for it in store.stream(id) if _concerns(it, claimant)][-limits.EVIDENCE_ROWS :]
    names = all_quoted(reader.names(player for it in events for player in narration.named_in(it)))
    history = [
        {"version": it.version, "time": it.time, "says": narration.narrate(it, title, names)}
        for it in events
    ]

    own = Excerpt(context, claimant)
    decided = [it for it in events if type(it.data) is e.PairingDecided]
    own.summary += [narration.narrate(it, title, names) for it in decided[-1:]]
    links, missed = [], []
    for opened in (it.data for it in events if type(it.data) is e.PairingOpened):
        replay = replays.of(opened.match)
        links.append(match_link(context, replay.latest, list(opened.players)))
        missed += deadlines.missed_turns(replay, replay.steps(None, None))
        if replay.findings:
            own.summary.append(f"The match {opened.match} is NOT VERIFIED. See its replay.")
    deadlines.explain_missed_turns(store, own, missed)
    own.add_refusals(lambda move: any(move.match == link["id"] for link in links))
    own.explain_spending(own.add_cash({"match": id}))  # A pool's rows have its id as their match.
    end = {"until": to_micros(tournament.ended) + 1} if tournament.ended else {}
    own.add_kind(SANCTION, {"since": to_micros(tournament.created), **end})

    matches = [link_line(link, "left or never sat down") for link in links]
    lines = paragraphs(
        [f"{it['version']:>4}  {to_the_second(str(it['time']))}  {it['says']}" for it in history],
        [f"The matches of {own.name}:", *matches] if links else [],
    )
    return Draft(f"Tournament {id}", own, {"history": history, "matches": links}, lines)


def _concerns(event: AnyEvent, claimant: str) -> bool:
    return isinstance(event.data, _FOR_EVERYONE) or claimant in narration.named_in(event)
