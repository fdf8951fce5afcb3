"""Describes each event of a tournament in a sentence."""

from collections.abc import Mapping

from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.games import listing
from ceelo_es.domain.games.phrases import counted, listed
from ceelo_es.domain.match import pairing
from ceelo_es.domain.match.commands import BY_OPERATOR, RESTORED
from ceelo_es.domain.tournament import events as e

_CANCELLATION_REASONS = {
    e.HOST_LEFT: "the host left",
    e.HOST_SUSPENDED: "the host is suspended",
    e.EXPIRED: "it was not started within a week",
    e.NO_CHAMPION: "everyone who could still win it is suspended",
    BY_OPERATOR: "an operator ordered it",
    RESTORED: "the store was restored from a backup",
}
_RESULTS = {
    pairing.SCORE: "{winner} beats {loser}",
    pairing.SUSPENDED: "{loser} is suspended, so {winner} wins",
    pairing.NO_SHOW: "{loser} did not sit down in time, so {winner} wins",
    pairing.LEFT: "{loser} left the match or was suspended, so {winner} wins",
    pairing.BOTH_OUT: (
        "neither {winner} nor {loser} finished the match, "
        "so {winner} wins by being earlier in the draw"
    ),
}
_LAST_STAGES = {1: "The final", 2: "The semi-finals", 4: "The quarter-finals"}


def named_in(event: AnyEvent) -> list[str]:
    """Returns the ids of the players whose names the event's sentence needs, in order."""
    match data := event.data:
        case e.TournamentCreated():
            return [event.actor]
        case e.StageBegan():
            return [players[0] for players in data.pairings if len(players) == 1]
        case e.PairingOpened():
            return list(data.players)
        case e.PairingDecided():
            return [data.winner, data.loser]
        case e.TournamentFinished():
            return [data.champion, data.runner_up]
    return [data.player] if hasattr(data, "player") else []


def narrate(event: AnyEvent, title: str, names: Mapping[str, str]) -> str:
    """Returns the sentence for an event. The host wrote `title`, so the caller must quote it.

    A sentence that reaches guests who have not entered has neither the title nor the host's name.
    """
    named = [names[player] for player in named_in(event)]
    match data := event.data:
        case e.TournamentCreated(options=options):
            fee = f"an entry fee of {options.entry_fee:,}" if options.entry_fee else "no entry fee"
            terms = f"{options.places} places, and {fee}"
            terms += f".{listing.describe(pairing.GAME).narrate_house_rules(options)}"
            if options.guests:
                kept = counted(len(options.guests), "place is", "places are")
                return f"A tournament opens: {terms} {kept} kept by invitation."
            return f"{named[0]} opens the tournament {title}: {terms}"
        case e.PlaceDeclined():
            return f"{named[0]} declines the place that was kept for them in a tournament."
        case e.EntrantSuspended():
            return f"{named[0]} is suspended, and is out of {title}."
        case e.TournamentCancellationOrdered():
            return f"An operator stops {title}, and every fee goes back."
        case e.PlayerEntered():
            return f"{named[0]} enters {title}{f' for {data.fee:,}' if data.fee else ''}."
        case e.PlayerWithdrew():
            return f"{named[0]} withdraws from {title}."
        case e.EntryRefunded():
            return f"{named[0]} is refunded {data.amount:,} from the pool of {title}."
        case e.TournamentDrawn():
            return (
                f"{title} starts, and its {counted(len(data.order), 'entrant')} are drawn in "
                "random order."
            )
        case e.StageBegan():
            stage = _LAST_STAGES.get(len(data.pairings), f"Stage {data.stage}")
            byes = f" A bye (advancing without a match) goes to {listed(named)}." if named else ""
            return f"{stage} of {title} {'begin' if stage.endswith('s') else 'begins'}.{byes}"
        case e.PairingOpened():
            return (
                f"In {title}, {named[0]} meets {named[1]}. Their table is open, and both must sit "
                "down."
            )
        case e.PairingDecided():
            return f"In {title}, {_RESULTS[data.reason].format(winner=named[0], loser=named[1])}."
        case e.PrizePaid():
            return f"{named[0]} wins a prize of {data.amount:,} in {title}."
        case e.TournamentFinished():
            return f"{named[0]} is the champion of {title}, and {named[1]} the runner-up."
        case e.TournamentCancelled():
            return f"{title} is cancelled: {_CANCELLATION_REASONS[data.reason]}."
    raise LookupError(f"a tournament has no {event.type}")
