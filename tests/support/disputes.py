"""Opens and works on disputes through the API."""


def opened(api, who, **claim):
    return api.post("/v1/disputes", who, {"reason": "Why?", **claim}).ok()


def act(api, dispute, action, who, **body):
    return api.post(f"/v1/disputes/{dispute['id']}/{action}", who, body)


def filed(api, who, **claim):
    """Opens a dispute, and returns a function that reads its evidence as somebody."""
    id = opened(api, who, **claim)["id"]
    return lambda reader: api.get(f"/v1/disputes/{id}", reader).ok()["evidence"]


def new_token(api, player, by, **body):
    return player._replace(token=api.post(f"/v1/players/{player.id}/token", by, body).ok()["token"])
