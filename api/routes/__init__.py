"""One blueprint for each resource. A view only translates between HTTP and the application."""
