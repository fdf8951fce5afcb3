"""Our server takes a command past Flask's request context. It must answer as the app does."""

from ceelo_es.store.location import Location

SITE = "https://dice.example"
VARYING = {"date", "server", "x-request-id", "ceelo-time"}


def test_a_command_gets_the_reply_that_the_app_alone_would_give(serve, open_api, tmp_path):
    location = Location(tmp_path / "data")
    server = serve(location, "--cors-origin", SITE, "--public-url", SITE)
    app = open_api(location, cors_origins=(SITE,), public_url=SITE)
    ada, ben = server.players(2)
    match = f"/v1/matches/{server.create(ben)['id']}"
    gone = server.register()
    server.post(f"/v1/players/{gone.id}/token", gone, Idempotency_Key="k" * 32).ok()
    statuses = []
    for path, who, body, headers in [
        ("/v1/matches", ada, {"rules": "ny", "private": True}, {"Idempotency_Key": "a"}),
        (f"/v1/players/{gone.id}/token", gone, {}, {"Idempotency_Key": "k" * 32}),
        ("/v1/matches", ada, b"{", {}),
        ("/v1/matches", gone, {"rules": "ny"}, {}),
        ("/v1/matches", ada._replace(token="guess"), b"{", {}),
        ("/v1/grants", ada, b"{", {}),
        ("/v1/nothing", ada, {}, {}),
        ("/v1/odds", ada, {}, {}),
        (f"{match}/start", ben, {}, {}),
        (f"{match}/join", ada, {}, {"If_Match": '"1"'}),
        (f"{match}/join?invit=x", ada, {}, {}),
    ]:
        for origin in ({}, {"Origin": SITE}, {"Origin": "https://other.example"}):
            ours, apps = (it.post(path, who, body, **headers, **origin) for it in (server, app))
            assert (ours.status, ours.body) == (apps.status, apps.body)
            assert headers_of(ours) == headers_of(apps), path
        statuses.append(ours.status)
    assert statuses == [201, 201, 400, 401, 401, 403, 404, 405, 409, 412, 422]


def headers_of(reply):
    pairs = ((name.lower(), value) for name, value in reply.headers.items())
    return sorted(pair for pair in pairs if pair[0] not in VARYING)


def test_a_commands_forwarded_address_counts_behind_a_trusted_proxy(serve):
    server = serve(None, "--trusted-proxies", "1", rate_limit=1)
    chains = ("192.0.2.1", "192.0.2.2", "192.0.2.3, 192.0.2.2")
    replies = [server.post("/v1/me/top-up", X_Forwarded_For=chain) for chain in chains]
    assert [reply.status for reply in replies] == [401, 401, 429]
