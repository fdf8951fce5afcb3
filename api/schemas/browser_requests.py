"""The bodies of the routes under /browser, which OpenAPI does not describe."""

from marshmallow import Schema

from api.schemas.fields import Pattern, Text
from ceelo_es import limits

# A cookie can hold these characters with no quoting.
TOKEN_PATTERN = r"[A-Za-z0-9._~-]{1,512}"
_MAX_CHARACTERS = limits.AUTHORIZATION_CODE_CHARACTERS


class StartSignIn(Schema):
    issuer = Text(_MAX_CHARACTERS, "An issuer that /v1/providers lists.", required=True)


class FinishSignIn(Schema):
    code = Text(_MAX_CHARACTERS, "The redirect's `code`.", required=True)
    state = Text(_MAX_CHARACTERS, "The redirect's `state`.", required=True)
    iss = Text(_MAX_CHARACTERS, "The redirect's `iss`, if it has one.")


class Remember(Schema):
    token = Pattern(TOKEN_PATTERN, "Must be a token.", "Leave it out to forget the token.")
