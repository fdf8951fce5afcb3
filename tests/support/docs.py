"""Reads examples out of the docs, so that tests can run them."""

import re
import subprocess

from tests.support.tools import ROOT, need


def each_block(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def blocks(page, language):
    """Returns all the page's code blocks in this language, joined in order."""
    return "".join(each_block(page, language))


def run_shell_blocks(page, url, folder, variables):
    """Runs the page's `sh` blocks as one script against the server at `url`. Returns its output."""
    need("curl"), need("jq"), need("openssl")
    script = blocks(page, "sh").replace("http://127.0.0.1:8000", url)
    ran = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        cwd=folder,
        env={"LANG": "C.UTF-8", **variables},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert ran.returncode == 0, ran.stdout + ran.stderr
    print(ran.stdout)
    return ran.stdout
