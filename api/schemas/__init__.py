"""The marshmallow schemas that check requests and make replies."""
