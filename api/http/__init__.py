"""What every route shares: dispatch, auth, errors, pagination, OpenAPI and fair scheduling."""
