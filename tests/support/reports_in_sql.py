"""Each fixed report, written again in SQL as an auditor would."""


def for_period(sql, since, until):
    return f"""
        CREATE TEMP MACRO since() AS TIMESTAMP '{since}';
        CREATE TEMP MACRO until() AS TIMESTAMP '{until}';
        CREATE TEMP MACRO in_period(t) AS t >= since() AND t < until();
        CREATE TEMP VIEW changes AS
            SELECT time, kind, "to" AS account, if(to_bot, 'house', payee) AS party,
                if(from_bot, 'house', payer) AS other, amount AS change FROM ledger
            UNION ALL SELECT time, kind, "from", if(from_bot, 'house', payer),
                if(to_bot, 'house', payee), -amount FROM ledger;
        {sql}"""


BALANCES = """
    SELECT account, sum(change) AS balance,
        nullif(regexp_extract(account, '^(table|bets):([^:]+)', 2), '') AS match,
        nullif(regexp_extract(account, '^pool:(.+)', 1), '') AS tournament
    FROM changes WHERE time < until() GROUP BY account HAVING balance <> 0 ORDER BY account"""

STATEMENT = """
    WITH parties AS (
        SELECT 'house' AS player, -1 AS position
        UNION ALL SELECT stream, position FROM events
        WHERE type = 'PlayerRegistered' AND time < until()
    ), kinds AS (
        SELECT party, kind, sum(change) AS net FROM changes
        WHERE in_period(time) AND party <> other GROUP BY ALL
    )
    SELECT player,
        (SELECT coalesce(sum(change), 0) FROM changes WHERE party = player AND time < since())
            AS opening,
        (SELECT coalesce(json_group_object(kind, net), '{}') FROM kinds WHERE party = player)
            AS by_kind,
        (SELECT coalesce(sum(change), 0) FROM changes WHERE party = player AND time < until())
            AS closing
    FROM parties ORDER BY position"""

FLOWS = """
    WITH prizes AS (
        SELECT "from" AS pool, list(payee ORDER BY position) AS winners,
            coalesce(list(amount ORDER BY position)[2], 0) AS second_prize
        FROM ledger WHERE kind = 'prize' AND in_period(time) GROUP BY pool
    ), shares AS (
        SELECT payer, amount AS fee, winners,
            second_prize // count(*) OVER pools
            + (row_number() OVER (pools ORDER BY position)
                <= second_prize % count(*) OVER pools)::INT AS share
        FROM ledger AS fee JOIN prizes ON "to" = pool
        WHERE NOT EXISTS (
            FROM ledger AS refund WHERE refund.kind = 'entry_refund' AND refund."from" = pool
                AND refund.payee = fee.payer AND refund.position > fee.position
        )
        WINDOW pools AS (PARTITION BY pool)
    ), payments AS (
        SELECT payer, payee, amount, CASE
            WHEN kind = 'contest' THEN 'contests'
            WHEN reverses IN (SELECT id FROM ledger WHERE time < since()) THEN 'earlier_reversals'
            ELSE 'transfers' END AS way
        FROM ledger
        WHERE in_period(time) AND kind IN ('contest', 'transfer', 'reversal')
            AND NOT from_bot AND NOT to_bot
        UNION ALL SELECT payer, winners[1], fee - share, 'tournaments' FROM shares
        UNION ALL SELECT payer, winners[2], share, 'tournaments' FROM shares
    )
    SELECT payer AS "from", payee AS "to",
        sum(if(way = 'transfers', amount, 0)) AS transfers,
        sum(if(way = 'contests', amount, 0)) AS contests,
        sum(if(way = 'earlier_reversals', amount, 0)) AS earlier_reversals,
        sum(if(way = 'tournaments', amount, 0)) AS tournaments,
        sum(amount) AS net
    FROM (FROM payments UNION ALL SELECT payee, payer, -amount, way FROM payments)
    WHERE payer <> payee GROUP BY payer, payee
    HAVING [net, transfers, contests, earlier_reversals, tournaments] > [0, 0, 0, 0, 0]
    ORDER BY net DESC, 1, 2"""

PAIRS = """
    SELECT one.player, two.player AS other, count(*) AS matches,
        count_if(one.won) AS player_wins, count_if(two.won) AS other_wins,
        count_if(one."left" OR two."left") AS "left",
        sum(one.forfeits + two.forfeits) AS forfeits,
        sum(one.forfeits) AS player_forfeits, sum(two.forfeits) AS other_forfeits,
        count_if(one."left") AS player_left, count_if(two."left") AS other_left
    FROM seats AS one JOIN seats AS two USING (match) JOIN matches ON id = match
    WHERE status = 'finished' AND in_period(ended) AND NOT one.bot AND NOT two.bot
    GROUP BY 1, 2 HAVING (player_wins, two.player) > (other_wins, one.player)
    ORDER BY 3 DESC, 1, 2"""

SCOREBOARD = """
    SELECT rank() OVER (ORDER BY count_if(won) DESC) AS rank, player, count(*) AS matches,
        count_if(won) AS wins, sum(score) AS score, sum(stack - buy_in) AS net
    FROM seats JOIN matches ON matches.id = match JOIN players ON players.id = player
    WHERE status = 'finished' AND in_period(ended) AND options.bots = 0 AND ranked
    GROUP BY player ORDER BY rank, player"""

_HOUSE_KINDS = ", ".join(
    f"(SELECT coalesce(sum(amount), 0) FROM ledger WHERE time::DATE = day AND kind = '{kind}') "
    f'AS "{column}"'
    for kind, column in {
        **{it: it for it in ("starting_cash", "top_up", "grant", "reclaim", "compensation")},
        "transfer": "transfers",
    }.items()
)
DAYS = f"""
    WITH figures AS (
        SELECT day::DATE AS day,
            (SELECT coalesce(sum(change), 0) FROM changes WHERE time::DATE <= day
                AND (party <> 'house' OR account LIKE 'pool:%')) AS circulation,
            (SELECT coalesce(sum(change), 0) FROM changes WHERE time::DATE <= day
                AND account LIKE 'pool:%') AS in_pools,
            (SELECT coalesce(sum(amount), 0) FROM settlements WHERE time::DATE = day) AS volume,
            (SELECT coalesce(sum(change), 0) FROM changes WHERE time::DATE = day
                AND party = 'house' AND kind = 'contest') AS bots_result,
            (SELECT coalesce(sum(if(winner = 'house', amount, -amount)), 0) FROM settlements
                WHERE time::DATE = day AND kind = 'side_bet') AS side_bets_result,
            {_HOUSE_KINDS}
        FROM range(since(), until(), INTERVAL 1 DAY) AS days(day)
    )
    SELECT *, bots_result + side_bets_result AS house_result,
        starting_cash + top_up + "grant" + compensation - reclaim AS issued
    FROM figures ORDER BY day"""

RECONCILIATION = """
    SELECT sum(if(type = 'CashCredited', 1, -1) * (data ->> 'amount')::BIGINT) AS own,
        (SELECT arg_max(if("to" = 'wallet:' || stream, to_balance, from_balance), (position, leg))
            FROM ledger WHERE 'wallet:' || stream IN ("from", "to")) AS in_ledger
    FROM events WHERE type IN ('CashCredited', 'CashDebited') GROUP BY stream"""

_PERIOD = "since={since}&until={until}"
REPORTS = {
    "balances": ("/v1/audit/balances?as_of={last_day}", BALANCES),
    "statement": (f"/v1/audit/statement?{_PERIOD}", STATEMENT),
    "flows": (f"/v1/audit/flows?{_PERIOD}", FLOWS),
    "pairs": (f"/v1/audit/pairs?{_PERIOD}", PAIRS),
    "days": (f"/v1/audit/days?{_PERIOD}", DAYS),
    "scoreboard": (f"/v1/scoreboard?{_PERIOD}", SCOREBOARD),
}
