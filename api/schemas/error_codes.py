"""Every `code` that an error response can have, by HTTP status.

OpenAPI and docs/reference/errors.md are generated from this table. A test compares it with the
codes that the source raises.
"""

ERROR_CODES: dict[int, dict[str, str]] = {
    400: {
        "unreadable_body": "The body is not a JSON object in UTF-8.",
        "bad_request": "The request is not valid HTTP.",
    },
    401: {
        "token_required": "The route needs a token, and the request has none.",
        "invalid_token": "The token is unknown, or has been replaced or revoked.",
        "invalid_id_token": "The identity provider's ID token was refused. `detail` says why.",
    },
    403: {
        "wrong_role": "The token's role may not use this route.",
        "suspended": "The player is suspended. They can still open a dispute and add notes.",
        "blocked": "The payee, the host or a guest has blocked you.",
        "join_code_required": "Registration needs the server's join code. It is missing or wrong.",
        "not_yours": "The request is about another player's data, token or seat.",
        "not_your_seat": "You have no seat in this match.",
        "not_your_match": "Only a match's players and side bettors can dispute it.",
        "not_your_member": "`Ceelo-Player` names a player who is not a member of your club.",
        "not_host": "Only the host can start a match or a tournament.",
        "not_entered": "You have not entered this tournament.",
        "not_invited": "You have no invitation to decline.",
        "seat_reserved": "Every free seat or place is reserved for a guest.",
        "origin_not_allowed": (
            "A page of another site opened the socket without `--cors-origin`, or called a route "
            "under `/browser`."
        ),
        "sign_in_failed": "The web pages' sign-in has a wrong state, or a used or expired code.",
    },
    404: {"not_found": "The route or the id does not exist, or the match is private."},
    405: {"method_not_allowed": "The route does not accept this HTTP method."},
    408: {"request_timeout": "The client did not send its request in time."},
    409: {
        "match_full": "Every seat is taken, or reserved for a bot.",
        "already_seated": "You already have a seat in this match. `match` is its id.",
        "too_few_players": "A rematch, or the start of a match or a tournament, needs two players.",
        "not_started": "The match has not started.",
        "already_started": "The match or the tournament has already started.",
        "match_over": "The match is finished or cancelled.",
        "match_not_over": "A rematch must wait until the match has ended.",
        "already_left": "You have already left this match, or are out of it.",
        "not_your_turn": "It is another seat's turn.",
        "wrong_action": "It is your turn, but for another action.",
        "amount_out_of_range": "The bet is below the minimum or above the maximum.",
        "round_over": "The `round` in the request has ended.",
        "wrong_round": "The `round` in the request has not begun.",
        "betting_closed": "Side bets open only when the round's own bets have been placed.",
        "bet_not_offered": "That side bet is not available now.",
        "own_seat": "You cannot place a side bet on your own seat.",
        "odds_changed": "The odds in the request are out of date. `odds` has the current ones.",
        "already_entered": "You have already entered this tournament.",
        "tournament_full": "Every place in the tournament is taken.",
        "tournament_over": (
            "The tournament was cancelled before it started, or an operator tried to cancel one "
            "that has ended."
        ),
        "in_tournament": "A tournament's match cannot be declined, or cancelled on its own.",
        "insufficient_funds": "The wallet has too little cash. `balance` is what it has.",
        "name_taken": "Another player has that name, or one that looks like it.",
        "already_disputed": "You have already disputed that. `dispute` is the dispute's id.",
        "already_ruled": "The dispute has a ruling. Reopen it to rule again.",
        "not_ruled": "The dispute is open, so it cannot be reopened.",
        "already_reversed": "The transfer has already been reversed.",
        "history_changed": "The `log` or the cursor is from before a restore from a backup.",
        "token_not_repeatable": "A repeat cannot return its token, as the bearer token differs.",
        "no_witnesses": "The request has `witnessed=true`, and the server has no witnesses.",
        "limit_reached": "The command would exceed a limit. `detail` says which.",
    },
    412: {"stale_version": "`If-Match` names an old version. `version` is the current one."},
    413: {"body_too_large": "The body is over the size limit."},
    422: {
        "invalid": "A field or parameter is missing, unknown or wrong. `errors` lists each.",
        "idempotency_key_reused": "The idempotency key was already used for a different request.",
        "bad_signature": "A seal or signature in a sealed match is missing or wrong.",
        "bad_link": "The link revealed in a sealed match is not the one that the seat promised.",
    },
    426: {"upgrade_required": "The socket's route was requested without a WebSocket upgrade."},
    429: {"rate_limited": "You are over a rate limit. Retry after `Retry-After` seconds."},
    431: {"request_header_fields_too_large": "The URL and the headers are over the limit."},
    500: {"internal_error": "The request hit a bug in Ceelo. The server's log has the details."},
    503: {
        "store_busy": "The server is overloaded, and did nothing. Retry.",
        "store_unavailable": "The store failed or timed out. Retry with the same idempotency key.",
        "provider_unavailable": "The identity provider is down, slow or set up wrongly. Retry.",
        "rebuilding": "The projection that `projection` names is being rebuilt. Retry.",
        "not_witnessed": "No checkpoint that covers the request has enough cosignatures yet.",
        "projection_broken": "The projection that `projection` names has failed.",
        "log_damaged": "An event that the request needs is damaged.",
        "signing_halted": "The server signs nothing, because a check of its log failed.",
        "store_went_back": "The store has lost events, so the server refuses all commands.",
        "keys_outdated": "A secret key was rotated, and this server lacks the new one. Retry.",
        "server_outdated": "A newer version has upgraded the store, so this server cannot write.",
    },
}
