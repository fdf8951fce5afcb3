"""Compares sentences that differ only in slang."""

import re

_REMARK = re.compile(
    r" (Head crack!|Two alike six high\. Head crack!|The straight!|Triple aces!|An ace!"
    r"|Ass betting!|The center bet is down\.|(?<=outright\. ).+ is aced out\.)$"
)


def without_slang(says):
    """Returns the plain sentence of a live view, which is what a replay says."""
    return _REMARK.sub("", says)
