"""Reads examples out of the docs, so that tests can run them."""

import re

from tests.support.tools import ROOT


def blocks(page, language):
    """Returns all the page's code blocks in this language, joined in order."""
    return "".join(re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))
