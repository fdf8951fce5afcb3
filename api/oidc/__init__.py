"""OpenID Connect: checks ID tokens, and runs the authorization code flow for the web pages."""
