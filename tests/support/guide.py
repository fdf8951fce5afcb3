"""The three examples of docs/guides/extending.md."""

import re

from tests.support.tools import ROOT

GAME, REPORT, PROCESS = re.findall(
    r"```python\n(.*?)```", (ROOT / "docs/guides/extending.md").read_text(), re.DOTALL
)
