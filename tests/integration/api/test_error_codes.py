"""The table of error codes agrees with the errors that the source raises."""

import re

import pytest

from api.http import errors as http_errors
from api.schemas.error_codes import ERROR_CODES
from ceelo_es import errors
from tests.support.tools import PACKAGES, ROOT

SOURCE = "".join(
    file.read_text()
    for package in PACKAGES
    for file in (ROOT / package).rglob("*.py")
    if file.name != "error_codes.py"
)
# Only the verifier, the command line and the background processes can cause these.
NEVER_IN_A_RESPONSE = {
    "not_due",
    "false_seed",
    "bet_exists",
    "no_match",
    "no_move",
    "already_revoked",
}


@pytest.mark.parametrize("kind", ["Refusal", "Forbidden", "Unauthorized", "Unavailable", "Stale"])
def test_each_code_that_is_raised_is_listed_under_its_status(kind):
    raised = set(re.findall(rf'{kind}\(\s*"(\w+)"', SOURCE)) - NEVER_IN_A_RESPONSE
    status = http_errors.problem(getattr(errors, kind)("code", "detail")).status
    assert raised
    assert raised <= ERROR_CODES[status].keys()


def test_each_listed_code_is_in_the_source():
    # The HTTP protocol raises werkzeug's exceptions, whose classes are named like the codes.
    unused = [
        code
        for codes in ERROR_CODES.values()
        for code in codes
        if f'"{code}"' not in SOURCE and code.title().replace("_", "") + "(" not in SOURCE
    ]
    assert unused == []
