"""The OpenAPI descriptions of the audit lists, whose routes are generated and have no docstring.

As in a docstring, the first line of each is the summary.
"""

SETTLEMENTS = """\
List settlements.

The list has every contest, pot and side bet that was settled, with the dice that decided it. The
meaning of a row depends on its `kind`:

- `contest`: the row is one contest between the `banker` and a `challenger`.
- `pot`: the row is one seat that lost a pot. `banker` is the winner, and `challenger` is that seat.
  The rows of one pot share one `position`.
- `side_bet`: the row is one side bet. `banker` is `house`, and `challenger` is the bettor. A
  refunded bet is a `push`.

A seat that did not throw has null for its dice. A forfeit is therefore a `contest` without
`banker_dice`, or a `pot` without `challenger_dice`.

A `pot` row has each side's last throw. After a shootout, a seat that was already out can therefore
show better dice than the winner. The match's replay has every throw."""

LEDGER = """\
List the ledger.

Each row is one movement of cash from one account to another. These are the accounts:

- `house` is the source of all cash. Its balance is the negative of all the other balances together.
- `wallet:PLAYER` is a player's wallet.
- `table:MATCH:PLAYER` holds one seat's stack, bet and bank.
- `bets:MATCH:PLAYER` holds a player's open side bets on one match.
- `pool:TOURNAMENT` holds a tournament's entry fees. The filters, the flows and the statement count
  it as the house's.

The `kind` of a row says why the cash moved:

- `starting_cash`, `top_up`, `grant` and `compensation` move cash from the house to a wallet.
- `reclaim` moves cash from a wallet to the house.
- `transfer` moves cash from one wallet to another, and `reversal` moves all of it back.
- `buy_in` moves cash from a wallet to a table, and `bot_funding` from the house to a table.
- `contest` moves cash between two seats. A pot has one row from each loser to the winner.
- `cash_out` moves a seat's cash back to the wallet, or a bot's cash back to the house.
- `side_bet` moves a stake from a wallet to `bets`, a win or loss between `bets` and the house, or a
  payout back to the wallet.
- `entry_fee` moves cash from a wallet to a pool.
- `entry_refund` and `prize` move cash from a pool to a wallet."""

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

A transfer that was reversed within the period counts as 0. So does the reversal of a transfer from
before the period.

The list leaves out cash that passed through a tournament. Use `GET /v1/audit/ledger?kind=prize` to
see that."""

PAIRS = """\
List the pairs of players who finished matches together.

The pair with the most matches in the period comes first. Matches count whatever their stakes, so
this list can show two players who take turns to let each other win. A shared victory counts as a
win for both."""

EVENTS = """\
List the events of the whole log.

The list has the events of every stream, each with its position in the log."""
