"""The OpenAPI descriptions of the audit lists, whose routes are generated and have no docstring.

As in a docstring, the first line of each is the summary.
"""

SETTLEMENTS = """\
List settlements.

The list has every contest, pot and side bet that was settled, with the dice that decided it. See
docs/reference/reports.md for what each `kind` of row means."""

LEDGER = """\
List the ledger.

Each row is one movement of cash from one account to another. See docs/reference/reports.md for the
accounts, and for the kinds of movement."""

BALANCES = """\
List account balances.

Each row says what one account of the ledger held at the time `as_of`. The balances add up to 0,
because the house's balance is the negative of all the others together. An account that held
nothing is left out."""

STATEMENT = """\
Get the statement for a period.

The first row is the house's, and then there is one row for each player. In every row, `opening` and
the amounts in `by_kind` add up to `closing`. The CSV export has one column for each kind, between
`opening` and `closing`.

A player's row includes their cash in matches and in side bets. The house's row includes the cash of
bots and of tournament pools. `GET /v1/audit/balances` lists each of those accounts separately, so
the two reports differ while a match is being played."""

FLOWS = """\
List the net flows of cash between players.

Each row says how much cash went from one player to another in the period, minus what went the other
way. The largest flow comes first. A large `contests` amount suggests that one player is losing to
the other on purpose.

A transfer that was reversed within the period counts as 0. The reversal of a transfer from before
the period is in `earlier_reversals`.

An entry fee counts as paid to the tournament's winners when they get their prizes. See
docs/reference/reports.md for how it is divided between them."""

DAYS = """\
List the cash in circulation, the house's result and the volume, by day.

There is one row for each day of the period in UTC, including days on which nothing happened. If the
period starts or ends within a day, that row covers only its part of the day.

By default the period runs from the day of the log's first event to the day of its last. If that is
more than the limit on days, the default for `since` leaves out the earliest days."""

PAIRS = """\
List the pairs of players who finished matches together.

The pair with the most matches in the period comes first. Matches count whatever their stakes, so
this list can show two players who take turns to let each other win. A shared victory counts as a
win for both."""

CLOSINGS = """\
List the closings of periods.

With `since` or `until`, the list has the closings whose period overlaps that one. To see the
statement that was signed off, pass a closing's `since`, `until` and `size` to
`GET /v1/audit/statement`."""

EVENTS = """\
List the events of the whole log.

The list has the events of every stream, each with its position in the log.

To follow the log, pass each response's `after` and `log` in the next request, and give `wait`. No
event is then skipped or repeated, on any server and across restarts."""
