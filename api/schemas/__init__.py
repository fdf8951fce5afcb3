"""The definitions of requests and replies, from which the OpenAPI document is also built."""
