"""The three examples of docs/guides/extending.md."""

from tests.support.docs import each_block

GAME, REPORT, PROCESS = each_block("docs/guides/extending.md", "python")
