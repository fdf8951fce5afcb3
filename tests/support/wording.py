"""Compares sentences that differ only in slang, or in wording that has changed since a release."""

import re

_REMARK = re.compile(
    r" (Head crack!|Two alike six high\. Head crack!|The straight!|Triple aces!|An ace!"
    r"|Ass betting!|The center bet is down\.|(?<=outright\. ).+ is aced out\.)$"
)
# Each pattern is a released version's wording, and each replacement is today's. Order matters.
_REWORDINGS = {
    r"Ass betting:": "Side bet:",
    r"(?<=outright\.) .+ is aced out\.": "",
    r"posts a center bet": "posts a bank",
    r"4-5-6(\. Head crack!|: the straight\.)": "4-5-6, which wins outright.",
    r"1-2-3: an ace\.": "1-2-3, which loses outright.",
    r": two alike six high\. Head crack!": ": a pair and a six.",
    r"(4-5-6|1-2-3) is (a head crack|the straight|an ace), which": r"\1",
    r"4-5-6 is (a head crack|the straight)": "4-5-6 is an outright win",
    r"1-2-3 is an ace": "1-2-3 is an outright loss",
    r"a head crack": "a pair and a six",
    r"an ace\b": "a pair and a one",
    r"The seeds are in, and (.+) by lot": r"The seeds for the dice are fixed, and \1 at random",
    r"are drawn by lot": "are drawn in random order",
    r"A bye, to go on without a match, for": "A bye (advancing without a match) goes to",
    r"is open: both must sit": "is open, and both must sit down",
    r"has left, and forfeits": "is no longer at the table, and forfeits",
    r"has left, so the bank": "is out of the match, so the bank",
    r"signs that with": "signs that move with",
    r"forfeits where its share of the dice is due": (
        "forfeits each round in which the seat must reveal its share of the dice"
    ),
    r"the rules give these events, and the revealed seeds give these dice": (
        "these events follow the game's rules, and the dice match the revealed seeds"
    ),
    r"These throws are within what fair dice give": "These throws are consistent with fair dice",
    r"to judge: (\d+), and it takes (\d+)": r"to judge: the test needs \2, and has \1",
    r"brings 0 from the wallet to a table": "sits down at a table with no buy-in",
    r"brings 0 from a table to the wallet": "leaves a table with no cash",
    r"^(.+)'s token is replaced": r"The token of \1 is replaced",
    r"Cut the rest before you paste": "Remove this line and everything below it before you send",
    r"(?<= )\d{4,9}(?=[ .,:]|$)": lambda number: f"{int(number[0]):,}",
}


def without_slang(says):
    """Returns the plain sentence of a live view, which is what a replay says."""
    return _REMARK.sub("", says)


def without_shootout(says):
    """Removes the mention of a shootout from a pot's result. No released sentence has it."""
    return re.sub(r"^.+ tied for best\. In their shootout, ", "", says)


def reworded(value, key=None):
    """Returns a released version's JSON response, with its sentences in today's wording."""
    if isinstance(value, dict):
        return {key: reworded(item, key) for key, item in value.items()}
    if isinstance(value, list):
        return [reworded(item) for item in value]
    if key in ("says", "text"):
        for old, new in _REWORDINGS.items():
            value = re.sub(old, new, value)
    return value
