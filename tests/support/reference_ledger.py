"""Folds raw events into the ledger and the settlements. It shares no code with what it checks."""

from collections import defaultdict


def fold(events):
    ledger, settlements = [], []
    tables = defaultdict(lambda: {"seats": [], "bots": set(), "bets": {}, "started": False})
    for position, event in enumerate(events):
        where = {"position": position, "time": event["time"]}
        if event["type"] in ("CashDebited", "CashCredited"):
            moves, match, settled = _of_wallet(event), event["data"]["match"], []
        elif event["type"] in ("PlayerEntered", "EntryRefunded", "PrizePaid"):
            moves, match, settled = _of_pool(event), None, []
        elif event["type"] == "TransferReversed":
            payee, payer, amount = map(event["data"].get, ("payee", "payer", "amount"))
            moves = [(f"wallet:{payee}", f"wallet:{payer}", amount, "reversal")]
            match, settled = None, []
        else:
            match = event["stream"]
            moves, settled = _of_match(tables[match], event)
        for source, target, amount, kind in moves:
            row = {"from": source, "to": target, "amount": amount, "kind": kind, "match": match}
            ledger += [where | row] if amount > 0 else []
        for row in settled:
            table = tables[match]
            terms = {"match": match, "rules": table["rules"], "round": table["round"]}
            settlements.append(where | terms | row)
    return ledger, settlements


def _of_wallet(event):
    data, wallet = event["data"], f"wallet:{event['stream']}"
    if event["type"] == "CashDebited" and data["kind"] in ("transfer", "reclaim"):
        return [(wallet, data["counterparty"], data["amount"], data["kind"])]
    if event["type"] == "CashCredited" and data["counterparty"] == "house":
        return [("house", wallet, data["amount"], data["kind"])]
    return []


def _of_pool(event):
    data, pool = event["data"], f"pool:{event['stream']}"
    if event["type"] == "PlayerEntered":
        return [(f"wallet:{data['player']}", pool, data["fee"], "entry_fee")]
    kind = "prize" if event["type"] == "PrizePaid" else "entry_refund"
    return [(pool, f"wallet:{data['player']}", data["amount"], kind)]


def _of_match(table, event):
    data, match, seats = event["data"], event["stream"], table["seats"]
    player = data.get("player")
    home = "house" if data.get("bot") or player in table["bots"] else f"wallet:{player}"
    match event["type"]:
        case "MatchCreated":
            table["rules"] = data["rules"]
        case "RoundStarted":
            table.update(round=data["round"], started=True, first=data["banker"])
        case "PlayerLeft" if not table["started"]:
            del seats[data["seat"]]
        case "PlayerSeated":
            seats.append(player)
            table["bots"] |= {player} if data["bot"] else set()
            kind = "bot_funding" if data["bot"] else "buy_in"
            return [(home, f"table:{match}:{player}", data["buy_in"], kind)], []
        case "CashedOut":
            return [(f"table:{match}:{player}", home, data["amount"], "cash_out")], []
        case "SideBetPlaced":
            table["bets"][data["bet"]] = data
            return [(home, f"bets:{match}:{player}", data["amount"], "side_bet")], []
        case "ContestSettled":
            sides = {side: seats[data[side]] for side in ("banker", "challenger")}
            ends = [f"table:{match}:{player}" for player in sides.values()]
            amount = 0 if data["outcome"] == "push" else data["stake"] * data.get("multiple", 1)
            row = {"kind": "contest", **sides, "outcome": data["outcome"], "amount": amount}
            return [(*(ends[::-1] if data["outcome"] == "banker" else ends), amount, "contest")], [
                row
            ]
        case "PotWon":
            winner, ante = seats[data["seat"]], data["amount"] // len(seats)
            in_order = seats[table["first"] :] + seats[: table["first"]]
            losers = [player for player in in_order if player != winner]
            row = {"kind": "pot", "banker": winner, "outcome": "banker", "amount": ante}
            return [
                (f"table:{match}:{loser}", f"table:{match}:{winner}", ante, "contest")
                for loser in losers
            ], [row | {"challenger": loser} for loser in losers]
        case "SideBetSettled":
            bet = table["bets"][data["bet"]]
            held, gain = f"bets:{match}:{bet['player']}", data["payout"] - bet["amount"]
            outcome = {"won": "challenger", "lost": "banker", "refunded": "push"}[data["outcome"]]
            row = {"kind": "side_bet", "banker": "house", "challenger": bet["player"]}
            return [
                ("house", held, gain, "side_bet"),
                (held, "house", -gain, "side_bet"),
                (held, f"wallet:{bet['player']}", data["payout"], "side_bet"),
            ], [row | {"outcome": outcome, "amount": abs(gain)}]
    return [], []
