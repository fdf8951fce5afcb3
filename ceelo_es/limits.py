"""Every limit of the service.

docs/reference/limits.md is generated from this file. A comment that starts with `##` is a heading
there. The first sentence under a constant says what it limits, and the rest become its notes.
"""

## Requests

BODY_BYTES = 64 * 1024
"""The body of a request. A larger one gets 413."""
HEADER_BYTES = 128 * 1024
"""The URL and all the headers of a request. More gets 431."""
HEADERS = 100
"""Headers in a request. More get 431."""
IDEMPOTENCY_KEY_CHARACTERS = 255
"""Characters in an idempotency key. More get 422."""
PAGE_ROWS = 1_000
"""Rows in a page of a list. A larger `limit` gets 422."""
DEFAULT_PAGE_ROWS = 100
"""Rows in a page when the request has no `limit`."""
FEED_WAIT_SECONDS = 60
"""The `wait` of a long poll. A longer one gets 422."""

## Text

NAME_CHARACTERS = 32
"""Visible characters in a name. More get 422."""
NAME_CODE_POINTS = 128
"""Code points in a name, counting accents and the parts of emoji. More get 422."""
MEMO_CHARACTERS = 200
"""Characters in a memo, which is one line. More get 422."""
NOTE_CHARACTERS = 2_000
"""Characters in a dispute's reason or note. More get 422."""
TITLE_CHARACTERS = 80
"""Characters in a tournament's title, which is one line. More get 422."""
DEVICE_CHARACTERS = 80
"""Characters in the label of a session, which is one line. More get 422."""
NONCE_CHARACTERS = 255
"""Characters in the nonce of an ID token. More get 422."""
JOIN_CODE_CHARACTERS = 200
"""Characters in a join code. More get 422."""

## Accounts

SESSIONS = 100
"""Sessions of one player. One more for another device gets 409.

A sign-in with an identity provider always works. It ends the oldest such session to make room, or
else the oldest of any kind.
"""
IDENTITIES = 10
"""Accounts at identity providers that one player links. More get 409."""
ERASURE_DELAY_DAYS = 30
"""The longest time for which open disputes about a deleted player delay their erasure."""
RETURN_DAYS = 30
"""The time for which a deleted or unlinked identity is remembered.

A new player with it gets no starting cash, or is refused.
"""
REWRITTEN_ROWS = 50_000
"""Rows in the table of names, texts or identities, if an erasure is to rewrite that table.

Commands wait for the rewrite. In a larger table, erased bytes can stay in unused space until it is
reused.
"""

## Cash

STAKE = 10**8
"""A stake, an entry fee, or the buy-in of `street` or `pot`. More gets 422."""
PRACTICE_BUY_IN = 1_000
"""The buy-in of a match with a bot. More gets 422."""
PAYOUT_IN_STARTING_CASH = 100
"""One grant or compensation, as a multiple of the starting cash. More gets 422.

`--payout-limit` sets an amount instead. A starting cash of 0 counts as the default, 10,000.
"""
AMOUNT = 10**9
"""Any other amount of cash in a request. More gets 422."""

## Matches

SEATS = 8
"""Seats in a match. More get 422."""
ROUNDS = 100
"""Rounds in a match. More get 422."""
MAX_THROWS = 10
"""The house rule `max_throws`. More gets 422."""
PAYOUT_MULTIPLE = 5
"""Each multiple in the house rule `payouts`. More gets 422."""
TURN_SECONDS = 86_400
"""The time for one turn. A larger `turn_seconds` gets 422."""
OPEN_MATCH_SECONDS = 3_600
"""The time that a match may wait to start. It is then cancelled, and the buy-ins are refunded."""
SEALED_TURN_SECONDS = 30
"""The least time for a `ready` or `reveal` turn in a sealed match, whatever its `turn_seconds`."""
SEATINGS_PER_PLAYER = 10
"""Times that one player sits down at the same match, leaving in between. More get 409."""
SEATINGS_PER_MATCH = 2_000
"""Times that players sit down at one match, counting those who left again.

After that, everyone but its guests gets 409.
"""
UNFINISHED_MATCHES = 100
"""Unfinished matches of one player. More get 409."""
SHORT_MATCH = 56
"""Seats times rounds, in a `pot` match that does not count towards the next limit.

The longest `ny` match is this long.
"""
LONG_MATCHES_TOGETHER = 5_600
"""Seats times rounds, summed over one player's longer unfinished `pot` matches. More gets 409."""
SIDE_BETS_PER_PLAYER_PER_ROUND = 20
"""Side bets by one player in a round. More get 409."""
SIDE_BETS_PER_ROUND = 200
"""Side bets in a round. More get 409."""
SIDE_BETS_PER_MATCH = 5_000
"""Side bets in a match. More get 409."""

## Tournaments

PLACES = 64
"""Places in a tournament. More get 422."""
CHECK_IN_SECONDS = 86_400
"""The time to sit down at a tournament's match. A larger `check_in_seconds` gets 422."""
OPEN_TOURNAMENT_SECONDS = 7 * 86_400
"""The time that a tournament may wait to start. It is then cancelled, and the fees are refunded."""
HOSTED_TOURNAMENTS = 5
"""Unfinished tournaments that one player hosts. More get 409."""
UNFINISHED_TOURNAMENTS = 20
"""Unfinished tournaments that one player has entered. More get 409."""
ENTRIES_PER_PLAYER = 10
"""Times that one player enters the same tournament, leaving in between. More get 409."""
ENTRIES_PER_TOURNAMENT = 2_000
"""Entries to one tournament, counting players who left again.

After that, everyone but its guests gets 409.
"""

## Invitations and blocks

PENDING_INVITATIONS = 5
"""Seats and places that one host keeps for the same guest, who has not answered. More get 409.

Rematches do not count.
"""
BLOCKED_PLAYERS = 1_000
"""Players whom one player blocks. More get 409."""
QUEUED_TABLES = 200
"""Waiting tables with the same options that quick match looks at.

An older one stays open, and can still be joined by its id.
"""

## Disputes

OPEN_DISPUTES = 10
"""Open disputes of one player, about any subject.

More get 409, unless an operator opens or reopens them.
"""
NOTES_PER_DISPUTE = 50
"""Notes that the claimant adds to a dispute. More get 409."""
STAFF_NOTES_PER_DISPUTE = 200
"""Notes that staff add to a dispute, not counting rulings or internal notes. More get 409."""
INTERNAL_NOTES_PER_DISPUTE = 200
"""Internal notes on a dispute. More get 409."""
ASSIGNMENTS_PER_DISPUTE = 100
"""Times that a dispute is assigned or unassigned. More get 409."""
REOPENINGS_PER_DISPUTE = 20
"""Times that a dispute is reopened. More get 409."""
EVIDENCE_ROWS = 100
"""Rows in each list of a dispute's evidence, for one player or pair. The rest are left out.

The steps of a round are always complete.
"""
REFUSED_MOVES = 200
"""Refused moves of one player that are kept as evidence. A new one replaces the oldest."""
REFUSED_MOVE_DAYS = 30
"""The time for which a refused move is kept."""
FORMER_NAMES_SHOWN = 20
"""Former names of a player that staff are shown. The rest are left out."""

## Auditing

REPORT_DAYS = 366
"""Days in the report by day. A longer period gets 422."""
CLOSINGS_PER_AUDITOR = 2_000
"""Periods that one auditor closes. More get 409."""
SQL_CHARACTERS = 1_000_000
"""Characters in the SQL of one `ceelo query`. More is refused."""
ACCESS_DAYS = 400
"""The time for which the access log keeps a read by staff."""
ACCESS_REPEAT_SECONDS = 60
"""The time in which a repeated read joins the row of the first, in one process."""
ACCESS_ROWS_PER_DAY = 100_000
"""Rows that one member of staff adds to the access log in 24 hours. More reads get 429."""
ACCESS_ROWS_PER_MEMBER = 3_000_000
"""Rows of one member of staff in the access log. With more, their own oldest are deleted."""
ACCESS_FOUND_PLAYERS = 20
"""Players whom the access log lists for a search by name. The rest are left out."""
ACCESS_WAIT_SECONDS = 1
"""The time that a read by staff waits to write to the access log.

The read is then answered, and its row is saved later.
"""
UNSAVED_ACCESS_ROWS = 10_000
"""Rows of the access log that wait in one process for the store. More reads by staff get 503."""

## Rate limits

REQUESTS_PER_MINUTE = 1_200
"""Requests a minute from one caller. More get 429. `--rate-limit` changes it."""
REGISTRATIONS_PER_HOUR = 600
"""Registrations an hour from one address, or by one club. More get 429."""
STREAMS_PER_CALLER = 50
"""Open match streams of one caller, counting the watches on their sockets. More get 429."""
LISTENERS_PER_CALLER = 50
"""Sockets and waiting long polls of one caller. More get 429."""
TABLE_EVENTS_PER_HOST = 50_000
"""Events that the matches and tournaments of one host may write in a burst.

Side bets, and players who come and go, do not count. Over the limit, a new match, rematch or
tournament gets 429.
"""
TABLE_EVENTS_SECONDS = 600
"""The time in which a host's allowance of events refills, at a constant rate."""

## Connections

CONNECTIONS = 4_096
"""Open connections to one server process. More get 503. `--connections` changes it."""
CONNECTIONS_WITH_NO_RATE_LIMIT = 10_000
"""Open connections to one server process that runs with `--rate-limit 0`."""
CONNECTION_SHARES = 4
"""Addresses that it takes to use up all the connections. Each may have an equal share.

More connections from one address get 429. This limit is off with `--trusted-proxies` or
`--rate-limit 0`.
"""
PIPELINED_REQUESTS = 16
"""Requests pipelined behind the first on a connection. The server answers those, and closes it."""
FIRST_REQUEST_SECONDS = 10
"""The time to send the headers of a connection's first request.

A late request gets 408, and a silent connection is closed.
"""
REQUEST_SECONDS = 30
"""The time to send the headers of a later request, any body, or a socket's message.

A late request gets 408. A silent connection or a late socket is closed.
"""
STALL_SECONDS = 30
"""The time to read the next 128 KiB of a response, a stream, an export or a socket.

If less than that is waiting, the client must read all of it. A slower client is disconnected.
"""

## Sockets

HELLO_SECONDS = 10
"""The time to send a socket's first message. A late socket is closed."""
SOCKET_COMMAND_BYTES = BODY_BYTES + 4096
"""A message that the server will handle. A larger one gets an error, and the socket stays open."""
SOCKET_MESSAGE_BYTES = 128 * 1024
"""A message that the server will read at all. A larger one closes the socket with code 1009."""
SOCKET_BATCH = 64
"""Commands of one socket that are in flight. Later messages wait until those are answered."""
SOCKET_BATCH_BYTES = 64 * 1024
"""The size of a socket's commands in flight, at which later messages wait too."""
WATCHES_PER_SOCKET = 1_000
"""Matches that one socket watches, on a server with `--rate-limit 0`. More get 409."""
SMALL_FRAMES_PER_SECOND = 1_000
"""Pings, pongs and message fragments from a client in one second. More close the socket."""
PING_SECONDS = 60
"""The time to answer a ping, and the time between two pings. A late socket is closed."""

## A busy server

STORE_WAIT_SECONDS = 5.0
"""The time that a request waits in a queue or for the store. It then gets 503."""
SLOW_READ_WAIT_SECONDS = 30
"""The time that a slow read waits in its queue. It then gets 503.

The slow reads are replays, bundles, disputes, a player's settlements and dice, and the audit
routes.
"""
WAITING = 1_200
"""Requests waiting in one process. More get 503, unless their caller has only a few waiting."""
WAITING_WITH_NO_RATE_LIMIT = 4_096
"""Requests waiting in one process that runs with `--rate-limit 0`."""
WAITING_PER_CALLER = 16
"""Waiting requests of one caller, once the process is at its limit. More get 503."""
WAITING_RESERVE = 2_048
"""Requests that may wait beyond the process's limit, from callers who have only a few."""
SMALL_REPLY_BYTES = 128 * 1024
"""The size of a small response. Larger ones, and exports, count towards the next three limits."""
UNREAD_BYTES = 16 * 1024 * 1024
"""Large responses that clients have not read yet, in one process.

More get 503, unless their caller has only a little unread.
"""
UNREAD_BYTES_PER_CALLER = 4 * 1024 * 1024
"""Unread responses of one caller, once the process is at its limit. More get 503."""
MAX_UNREAD_BYTES = 256 * 1024 * 1024
"""Unread responses in one process, whoever asks. More get 503."""
LARGE_COMMAND_EVENTS = 500
"""Events that a command can write without delaying its caller's next command."""
COOLDOWN_SECONDS = 2
"""The longest delay of a caller's next command after such a large one."""

## Identity providers

ID_TOKEN_BYTES = 16 * 1024
"""An ID token. A larger one is refused."""
SUBJECT_CHARACTERS = 255
"""Characters in an ID token's subject. More get 401."""
ID_TOKEN_LEEWAY_SECONDS = 60
"""The clock difference that is allowed when an ID token's `exp`, `iat` and `nbf` are checked."""
PROVIDER_REFRESH_SECONDS = 3_600
"""The age at which a provider's cached keys are refreshed. No request waits for that."""
PROVIDER_STALE_SECONDS = 86_400
"""The age up to which cached keys are used if they have not been refreshed.

After that a sign-in waits for the provider, and gets 503 if it is down.
"""
PROVIDER_REFETCH_SECONDS = 1
"""The shortest time between two fetches of a provider's keys, in one process.

A token with an unknown key id waits for the next fetch.
"""
PROVIDER_REQUEST_SECONDS = 5
"""The time to connect to a provider, and then the time for its response."""
PROVIDER_REPLY_BYTES = 256 * 1024
"""Any response of a provider. With a larger one, sign-in gets 503."""
PROVIDER_URL_CHARACTERS = 2_048
"""Characters in a provider's issuer, or in the URL of one of its endpoints."""
PROVIDER_KEYS = 100
"""Keys in a provider's key set. With more, sign-in gets 503."""
PROVIDER_WAIT_SECONDS = 5
"""A request's wait for a provider's keys, or for the exchange of a code. It then gets 503."""
PROVIDER_WAITING = 100
"""Requests waiting for one provider's keys, in one process. More get 503.

As many again may wait for the exchange of a code.
"""
PROVIDER_EXCHANGES = 8
"""Authorization codes that one process exchanges with one provider at a time. More wait."""
AUTHORIZATION_CODE_CHARACTERS = 4_096
"""Characters in an authorization code, or in its `state` or `iss`. More get 422."""
SIGN_IN_SECONDS = 600
"""The time that a player has to sign in at a provider, from the web pages."""
REMEMBER_SECONDS = 400 * 86_400
"""The lifetime of the cookie in which a browser remembers its player."""

## Webhooks

WEBHOOKS = 50
"""Webhooks of one store. More give exit status 2."""
WEBHOOK_URL_CHARACTERS = 2_048
"""Characters in a webhook's URL. More give exit status 2."""
WEBHOOK_SECONDS = 15
"""The time to connect to a receiver, and again the time for its response."""
WEBHOOK_BACKOFF_SECONDS = 600
"""The longest wait between two attempts, unless `Retry-After` asks for more.

The wait starts at one second, and doubles.
"""
WEBHOOK_RETRY_SECONDS = 86_400
"""The time for which a failing webhook is retried. It is then paused.

A longer `Retry-After` is shortened to this.
"""
WEBHOOK_LEASE_SECONDS = 5
"""The time after which another server takes over the deliveries of one that has crashed."""

## Keys and time

KEY_ROTATIONS = 200
"""Rotations of each of the three secret keys. More give exit status 2.

A restore after a loss starts the count again.
"""
CLOCK_JUMP_SECONDS = 600
"""The time that a jump ahead of a running server's clock must last before the log follows it."""

## Verification

BUNDLE_BYTES = 128 * 1024 * 1024
"""A bundle, or one line of an export, that `verify` reads. More gives exit status 2."""
BUNDLE_VALUES = 2_000_000
"""JSON values in a bundle, or in one line of an export. More give exit status 2."""
COMMAND_EVENTS = 100_000
"""Events of one command that `verify` reads. More give exit status 2.

A real command has a few thousand at most.
"""

## Downloads by `monitor`, `compare` and `replay`

SHORT_REPLY_BYTES = 128 * 1024
"""A checkpoint, a proof, or one line of an export."""
SHORT_REPLY_SECONDS = 15
"""The time to connect, and again the time to receive a checkpoint or a proof."""
EXPORT_MEGABYTES = 4_096
"""New events in one run of `monitor`. `--most-megabytes` changes it."""
EXPORT_SECONDS = 45
"""Silence during the download of an export.

It is also the time for the whole download, before the allowance in the next row is added. A server
may queue an export for 30 s.
"""
EXPORT_BYTES_A_SECOND = 64 * 1024
"""The part of an export for which the download gets one more second."""
REPLAY_BYTES = 32 * 1024 * 1024
"""A replay that `replay --url` reads. It has an export's time, and a bundle's limit on values."""

## Witnesses

POLICY_BYTES = 1024 * 1024
"""A policy file."""
POLICY_ENTRIES = 64
"""Logs in a policy. Witnesses and groups each have the same limit."""
WITNESS_SECONDS = 10
"""The time that the server waits for a witness."""
WITNESS_INTERVAL_SECONDS = 3
"""The least time between two requests to one witness, from all servers together.

`--witness-interval` changes it.
"""
WITNESS_PAUSE_SECONDS = 86_400
"""The `Retry-After` of a witness. A longer one is shortened to this."""
WITNESS_REPLY_BYTES = 64 * 1024
"""A witness's response."""
