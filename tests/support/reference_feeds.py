"""Works out the feeds from the events' raw JSON. It shares no code with what it checks."""

from collections import defaultdict


def reference_feeds(log):
    """Returns the log positions in each feed, keyed by the id of its player or club."""
    feeds, clubs, bettors = defaultdict(list), {}, {}
    subscribers = defaultdict(set)  # The key is a stream id.
    started = set()
    for position, event in enumerate(log):
        stream, data, also = event["stream"], event["data"], set()
        match event["type"]:
            case "PlayerRegistered":
                subscribers[stream], clubs[stream] = {stream}, data.get("club")
            case "DisputeOpened" | "ComplaintOpened":
                subscribers[stream] = {data["claimant"]}
            case "MatchCreated":
                also = set(data["options"].get("guests", ()))
            case "TournamentCreated":
                also = {event["actor"], *data["options"]["guests"]}
            case "PlayerEntered":
                subscribers[stream].add(data["player"])
            case "PlayerWithdrew":
                subscribers[stream].remove(data["player"])
                also = {data["player"]}
            case "SeatDeclined" | "PlaceDeclined":
                also = {data["player"]}
            case "MatchStarted":
                started.add(stream)
            case "PlayerSeated" if not data["bot"]:
                subscribers[stream].add(data["player"])
            case "PlayerLeft" if stream not in started:
                subscribers[stream].remove(data["player"])
                also = {data["player"]}
            case "SideBetPlaced" | "SideBetSettled":
                also = {bettors.setdefault(data["bet"], data.get("player"))}
        players = subscribers[stream] | also
        for owner in players | {clubs[player] for player in players} - {None}:
            feeds[owner].append(position)
    return feeds
