"""Whose feed each event is in, from the bare JSON, with none of the product."""

from collections import defaultdict


def reference_feeds(log):
    """By player and by club, the positions."""
    feeds, clubs, bettors = defaultdict(list), {}, {}
    followers = defaultdict(set)  # by stream
    started = set()
    for position, event in enumerate(log):
        stream, data, also = event["stream"], event["data"], set()
        match event["type"]:
            case "PlayerRegistered":
                followers[stream], clubs[stream] = {stream}, data.get("club")
            case "DisputeOpened" | "ComplaintOpened":
                followers[stream] = {data["claimant"]}
            case "MatchCreated":
                also = set(data["options"].get("guests", ()))
            case "TournamentCreated":
                also = {event["actor"], *data["options"]["guests"]}
            case "PlayerEntered":
                followers[stream].add(data["player"])
            case "PlayerWithdrew":
                followers[stream].remove(data["player"])
                also = {data["player"]}
            case "MatchStarted":
                started.add(stream)
            case "PlayerSeated" if not data["bot"]:
                followers[stream].add(data["player"])
            case "PlayerLeft" if stream not in started:
                followers[stream].remove(data["player"])
                also = {data["player"]}
            case "SideBetPlaced" | "SideBetSettled":
                also = {bettors.setdefault(data["bet"], data.get("player"))}
        players = followers[stream] | also
        for owner in players | {clubs[player] for player in players} - {None}:
            feeds[owner].append(position)
    return feeds
