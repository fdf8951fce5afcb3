"""The plumbing that the routes share: parsing, replying, paging, errors, streams and OpenAPI."""
