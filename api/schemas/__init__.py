"""The marshmallow schemas that check requests and describe replies."""
