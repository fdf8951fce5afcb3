"""One blueprint for each resource. A view only translates."""
